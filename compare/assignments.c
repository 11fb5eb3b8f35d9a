#include "compare/assignments.h"

static bool is_named(const Study *study, FunctionId function)
{
    return !labels_behaviour(&study->labels, function)->unresolved;
}

/* The first-party function that the stack ends in, as this run or any other sees it; or NONE. */
static FunctionId first_party_at_end(const Assignments *assignments, const Presence *presence, StackId stack)
{
    const Study *study = assignments->study;
    FunctionId function = profile_function_at(study->profile, stack);
    if (labels_first_party(&study->labels, function))
        return owner_at_end(study, stack);
    return presence[assignments->keys[function]].is_first_party ? function : NONE;
}

static uint32_t root_owner(const Assignments *assignments, const Presence *presence, FunctionId root)
{
    if (!is_named(assignments->study, root))
        return UNKNOWN_ROOT;
    return presence[assignments->keys[root]].on_both_sides ? ROOT_OWNER | assignments->keys[root] : OTHER_ROOT;
}

static Assignment step(const Assignments *assignments, const Presence *presence, StackId stack, uint32_t root)
{
    const Study *study = assignments->study;
    StackId above = profile_caller(study->profile, stack);
    FunctionId function = profile_function_at(study->profile, stack),
               owner = first_party_at_end(assignments, presence, stack);
    Assignment assignment = assignments_at(assignments, above);
    assignment.is_familiar |= is_named(study, function) && presence[assignments->keys[function]].on_both_sides;
    if (above == NONE || attribution_context(&study->attributions, stack)->hands_on)
        assignment = (Assignment){root, NONE, NONE, NONE, .is_familiar = assignment.is_familiar};

    if (owner != NONE && presence[assignments->keys[owner]].on_both_sides) {
        FunctionKey key = assignments->keys[owner];
        FunctionKey caller = assignment.owner == key           ? assignment.caller
                             : owner_is_root(assignment.owner) ? NONE
                                                               : assignment.owner;
        return (Assignment){key, NONE, caller, stack, .is_familiar = true};
    }
    if (assignment.call_is_new)
        return assignment;
    if (owner != NONE) {
        assignment.call = assignments->keys[owner];
        assignment.call_is_new = true;
    } else if (assignment.call_is_new_library) {
        return assignment;
    } else if (presence[assignments->keys[function]].is_new_library) {
        assignment.call = assignments->keys[function];
        assignment.call_is_new_library = true;
    } else if (is_named(study, function) && (assignment.call == NONE || owner_is_root(assignment.owner))) {
        assignment.call = assignments->keys[function];
    }
    return assignment;
}

void assignments_init(Assignments *assignments, const Study *study, const FunctionKey *keys, const Presence *presence)
{
    const Profile *profile = study->profile;
    *assignments = (Assignments){.study = study, .keys = keys};
    assignments->stacks = memory_alloc(profile_stack_count(profile), sizeof *assignments->stacks);
    uint32_t *roots = memory_alloc(profile_stack_count(profile), sizeof *roots);
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
        profile_look_ahead(profile, stack, assignments->stacks, sizeof *assignments->stacks);
        StackId above = profile_caller(profile, stack);
        roots[stack] =
            above == NONE ? root_owner(assignments, presence, profile_function_at(profile, stack)) : roots[above];
        assignments->stacks[stack] = step(assignments, presence, stack, roots[stack]);
    }
    memory_free(roots);
}

void assignments_release(Assignments *assignments)
{
    memory_free(assignments->stacks);
    *assignments = (Assignments){0};
}

bool *assignments_stacks_under(const Assignments *assignments, FunctionKey key)
{
    const Profile *profile = assignments->study->profile;
    bool *under = memory_alloc(profile_stack_count(profile), sizeof *under);
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
        StackId above = profile_caller(profile, stack);
        under[stack] = (above != NONE && under[above]) || assignments->stacks[stack].owner == key;
    }
    return under;
}
