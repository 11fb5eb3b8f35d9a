#include "rules/context.h"

static const Activity NO_ACTIVITY = {.call = ROLE_NONE};
static const RoleSet HANDING_ON = ROLE_BIT(ROLE_DISPATCH) | ROLE_BIT(ROLE_JOB) | ROLE_BIT(ROLE_EVENT_LOOP);

_Static_assert(sizeof(Context) == sizeof(RoleSet) + 2 * sizeof(Activity) + 8, "contexts are compared as bytes");

static ContextId intern(Contexts *contexts, const Context *context)
{
    ContextId id = string_table_add(&contexts->signatures, (Slice){(const char *)context, sizeof *context});
    if (id == contexts->contexts.count)
        VECTOR_PUSH(&contexts->contexts, *context);
    return id;
}

void contexts_init(Contexts *contexts, const Labels *labels)
{
    *contexts = (Contexts){.labels = labels};
    intern(contexts, &(Context){.beneath = NO_ACTIVITY, .passing = NO_ACTIVITY});
}

void contexts_release(Contexts *contexts)
{
    VECTOR_RELEASE(&contexts->contexts);
    string_table_release(&contexts->signatures);
    key_table_release(&contexts->steps);
    VECTOR_RELEASE(&contexts->step_results);
}

/* What one frame adds. Among its rules the later one's waste wins, so that users can override the built-in advice. */
static Activity activity_of(const Behaviour *behaviour, RoleSet above, bool as_leaf)
{
    Activity activity = {.roles = behaviour->roles};
    for (size_t i = 0; i < behaviour->rules.count; i++) {
        const Rule *rule = behaviour->rules.items[i];
        if ((rule->leaf && !as_leaf) || (rule->libraries_only && behaviour->first_party) ||
            (rule->under && !(rule->under & above)) || (rule->not_under & above))
            continue;
        activity.roles |= rule->does;
        for (size_t j = 0; j < rule->waste.count; j++)
            activity.waste[rule->waste.items[j].kind] = &rule->waste.items[j];
    }
    RoleSet calls = activity.roles & CALL_ROLES;
    activity.call = calls ? (uint64_t)__builtin_ctzll(calls) : ROLE_NONE;
    return activity;
}

static Activity nest(Activity outer, const Activity *inner)
{
    outer.roles |= inner->roles;
    outer.call = outer.call == ROLE_NONE ? inner->call : outer.call;
    for (size_t kind = 0; kind < WASTE_KIND_COUNT; kind++)
        outer.waste[kind] = outer.waste[kind] ? outer.waste[kind] : inner->waste[kind];
    return outer;
}

/* Folded text does not mark the kernel's frames, but whatever its entry points call is the kernel too. */
static bool is_kernel(const Context *caller, const Behaviour *callee)
{
    return callee->kernel || roles_have(callee->roles, ROLE_KERNEL) ||
           (roles_have(caller->stack, ROLE_KERNEL) && callee->native && !callee->has_module);
}

static void follow_unwinding(Context *next, const Context *caller, const Behaviour *callee)
{
    next->user_depth = (uint8_t)(caller->user_depth + (!next->in_kernel && caller->user_depth <= SHALLOW_DEPTH));
    next->has_module = caller->has_module || (callee->has_module && !next->in_kernel);
    bool loses = callee->unresolved && !next->in_kernel && (callee->jit || callee->first_party);
    /* An unnamed frame with no module, above named ones, is only where the unwinder gave up. */
    bool stays_lost = caller->is_lost && !next->owns && !next->hands_on &&
                      (caller->lost_in_jit || caller->has_module || next->in_kernel);
    next->is_lost = loses || stays_lost;
    next->lost_in_jit = loses ? callee->jit : stays_lost && caller->lost_in_jit;
}

static Context step(const Context *caller, const Behaviour *callee)
{
    Activity passing = activity_of(callee, caller->stack, false), ending = activity_of(callee, caller->stack, true);
    Context next = {.stack = caller->stack | passing.roles, .in_kernel = is_kernel(caller, callee)};
    /* A function of the user's that a rule calls a query or set-up is treated as the library that it stands for. */
    next.owns = callee->first_party && !callee->unresolved && next.in_kernel == callee->kernel &&
                passing.call == ROLE_NONE && !passing.waste[WASTE_SETUP] &&
                (caller->owns || !roles_have(passing.roles, ROLE_COMPARISON));
    next.hands_on = !next.owns && (passing.roles & HANDING_ON);
    follow_unwinding(&next, caller, callee);
    if (roles_have(passing.roles, ROLE_JOB))
        next.stack |= ROLE_BIT(ROLE_DISPATCH);
    if (passing.roles & HANDING_ON)
        next.stack &= ~ROLE_BIT(ROLE_START_UP);

    if (next.owns || next.hands_on) {
        next.passing = passing;
        next.beneath = ending;
        next.is_self = next.owns;
        return next;
    }
    /* Native or kernel code beneath a leaf is still that leaf at work. */
    bool is_inside_leaf = next.in_kernel || callee->native || roles_have(passing.roles, ROLE_BUILTIN);
    next.passing = nest(caller->passing, &passing);
    next.beneath = nest(is_inside_leaf ? caller->beneath : caller->passing, &ending);
    next.is_self = caller->is_self && (next.in_kernel || roles_have(ending.roles, ROLE_BUILTIN));
    return next;
}

ContextId contexts_step(Contexts *contexts, ContextId caller, FunctionId function)
{
    uint32_t number = key_table_add(&contexts->steps, id_pair(caller, contexts->labels->functions[function].behaviour));
    if (number >= contexts->step_results.count) {
        Context next = step(&contexts->contexts.items[caller], labels_behaviour(contexts->labels, function));
        VECTOR_PUSH(&contexts->step_results, intern(contexts, &next));
    }
    return contexts->step_results.items[number];
}
