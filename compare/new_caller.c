#include "compare/new_caller.h"

#include <math.h>

/* Of the owner's earlier cost. With more, the owner may have become slow for that caller's data. */
static const double NEXT_TO_NONE = 0.05;
/* Of that cost, this much must still come the old ways. Otherwise the caller may only have been renamed. */
static const double LEAST_KEPT = 0.5;
/* With fewer samples of the owner before, a caller may be missing from them by chance. */
static const double FEWEST_SAMPLES = 10;

enum { LONGEST_CLIMB = 12 };

/* By StackId: the owner's outermost site on it, or NONE. The caller frees it with memory_free. */
static StackId *list_entries(const Assignments *assignments, FunctionKey owner)
{
    const Profile *profile = assignments->study->profile;
    StackId *entries = memory_alloc(profile_stack_count(profile), sizeof *entries);
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
        StackId above = profile_caller(profile, stack);
        entries[stack] = above != NONE && entries[above] != NONE     ? entries[above]
                         : assignments->stacks[stack].owner == owner ? stack
                                                                     : NONE;
    }
    return entries;
}

/* Adds the cost to each distinct first-party function above the site, nearest first. */
static void add_callers(CostTable *callers, const Assignments *assignments, StackId site, size_t run, double cost)
{
    const Attributions *attributions = &assignments->study->attributions;
    FunctionKey met[LONGEST_CLIMB];
    site = attribution_of(attributions, profile_caller(attributions->profile, site)).site;
    for (size_t count = 0; count < LONGEST_CLIMB && site != NONE; count++) {
        met[count] = assignments->keys[attribution_owner(attributions, site)];
        size_t at = 0;
        while (met[at] != met[count])
            at++;
        if (at == count)
            cost_table_add(callers, met[count], run, cost);
        site = attribution_site_above(attributions, site);
    }
}

/* The row NONE gets all of the change's cost. Returns how many samples that is. */
static double add_run(CostTable *callers, const ScaledRuns *scaled, size_t index, const Change *change)
{
    const ScaledRun *run = &scaled->runs.items[index];
    const Selection *selection = &run->assignments.study->view.selection;
    StackId *entries = list_entries(&run->assignments, change->owner);
    double weight = 0;
    for (SampleId id = 0; id < selection->metric->samples.count; id++) {
        StackId stack = selection->metric->samples.items[id].stack;
        if (stack == NONE || entries[stack] == NONE || run->weights[id] == 0 ||
            (change->kind != CHANGE_BENEATH && run->assignments.stacks[stack].owner != change->owner))
            continue;
        cost_table_add(callers, NONE, index, run->weights[id] * run->factor);
        add_callers(callers, &run->assignments, entries[stack], index, run->weights[id] * run->factor);
        weight += run->weights[id];
    }
    memory_free(entries);
    return selection_share(selection, weight) * selection->samples;
}

/* The narrowest; of equals, the nearest, which was added first. */
static FunctionKey choose(const CostTable *callers, const ScaledRuns *scaled, SideId to)
{
    Rise whole = scaled_runs_rise(scaled, cost_table_row(callers, 0), to, 0);
    FunctionKey best = NONE;
    double least = INFINITY;
    for (uint32_t number = 1; number < callers->keys.keys.count; number++) {
        Rise rise = scaled_runs_rise(scaled, cost_table_row(callers, number), to, 0);
        bool is_new = rise.from <= NEXT_TO_NONE * whole.from && whole.to - rise.to >= LEAST_KEPT * whole.from;
        if (is_new && rise.size >= MOST_OF_A_RISE * whole.size && rise.to < least) {
            best = (FunctionKey)callers->keys.keys.items[number];
            least = rise.to;
        }
    }
    return best;
}

/* A call that the owner never made before is the owner's own doing, whoever calls that. */
static bool may_have_new_caller(const Change *change)
{
    bool makes_new_call = change->kind == CHANGE_IN_CALL && change->call_cost <= change->rise.size;
    return change->is_sampled && !change->is_counted && !owner_is_root(change->owner) && !makes_new_call;
}

FunctionKey new_caller_find(const ScaledRuns *scaled, SideId to, const Change *change)
{
    if (!may_have_new_caller(change))
        return NONE;
    CostTable callers = {.runs = scaled->runs.count};
    double samples_before = 0;
    for (size_t i = 0; i < scaled->runs.count; i++) {
        double samples = add_run(&callers, scaled, i, change);
        samples_before += scaled->runs.items[i].side == to ? 0 : samples;
    }
    FunctionKey caller = samples_before >= FEWEST_SAMPLES ? choose(&callers, scaled, to) : NONE;
    cost_table_release(&callers);
    return caller;
}
