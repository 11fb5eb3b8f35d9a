#include "analysis/chain.h"

#include <math.h>

#include "analysis/callees.h"

/* A caller is followed while it brings this much of the cost. It is on the chain while the blamed function is this much
 * of its own total. With these, one of three chains held the fixed function in 58 of 65 real bugs. */
static const double MAIN_CALLER = 0.6, MOST_OF_CALLER = 0.7;
/* With no main caller, the busiest one is still an example of how the function is used, if it brings this much. */
static const double TYPICAL_CALLER = 0.2;

enum {
    MOST_CALLERS = 8,
    LONGEST_CLIMB = 256 /* through recursion, to the next new function */
};

/* Samples that have been followed up to one site. */
typedef struct {
    StackId site;
    double weight;
} Climber;

typedef VECTOR(Climber) Climbers;

static FunctionId owner_at(const View *view, StackId site)
{
    return attribution_owner(view->attributions, site);
}

static bool is_passed(const Finding *finding, FunctionId function)
{
    bool passed = function == finding->blame.function;
    for (size_t i = 0; i < finding->callers.count; i++)
        passed |= finding->callers.items[i].function == function;
    return passed;
}

/* The nearest site above that is in no function met so far; or NONE. */
static StackId climb_to_caller(const Finding *finding, const View *view, StackId site)
{
    for (size_t climbed = 0; site != NONE && climbed < LONGEST_CLIMB; climbed++) {
        site = attribution_site_above(view->attributions, site);
        if (!is_passed(finding, owner_at(view, site)))
            return site;
    }
    return NONE;
}

/* Returns their weight. */
static double start_at_blame(const Finding *finding, const View *view, const IdVector *samples, Climbers *climbers)
{
    Tally sites = {0};
    for (size_t i = 0; i < samples->count; i++) {
        StackId site = callees_call_in(view, finding->blame.function, samples->items[i]).site;
        if (site != NONE)
            tally_add(&sites, site, fabs(view->selection.weights[samples->items[i]]));
    }
    for (size_t i = 0; i < sites.weights.count; i++)
        VECTOR_PUSH(climbers, (Climber){(StackId)sites.keys.keys.items[i], sites.weights.items[i]});
    double weight = sites.total;
    tally_release(&sites);
    return weight;
}

/* Moves every climber up a caller, keeps those in the main one, and returns that with its weight. */
static TallyRow climb(const Finding *finding, const View *view, Climbers *climbers)
{
    Tally callers = {0};
    for (size_t i = 0; i < climbers->count; i++) {
        Climber *climber = &climbers->items[i];
        climber->site = climb_to_caller(finding, view, climber->site);
        if (climber->site != NONE)
            tally_add(&callers, owner_at(view, climber->site), climber->weight);
    }
    TallyRow main_caller = tally_top(&callers);
    size_t kept = 0;
    for (size_t i = 0; i < climbers->count; i++)
        if (climbers->items[i].site != NONE && owner_at(view, climbers->items[i].site) == main_caller.key)
            climbers->items[kept++] = climbers->items[i];
    climbers->count = kept;
    tally_release(&callers);
    return main_caller;
}

static uint32_t busiest_line(const Profile *profile, const Climbers *climbers)
{
    Tally lines = {0};
    for (size_t i = 0; i < climbers->count; i++)
        tally_add(&lines, profile_frame_at(profile, climbers->items[i].site)->line, climbers->items[i].weight);
    uint32_t line = (uint32_t)tally_top(&lines).key;
    tally_release(&lines);
    return line;
}

static size_t count_chained_callers(const Finding *finding, const View *view, const CallGraph *graph)
{
    double total = graph->nodes[finding->blame.function].total;
    size_t count = 0;
    for (; count < finding->callers.count; count++) {
        FunctionId caller = finding->callers.items[count].function;
        if (total < MOST_OF_CALLER * graph->nodes[caller].total || call_graph_is_trunk(graph, view, caller))
            break;
    }
    return count;
}

void chain_trace(Finding *finding, const Study *study, const View *view, const CallGraph *graph,
                 const IdVector *samples)
{
    Climbers climbers = {0};
    double whole = start_at_blame(finding, view, samples, &climbers);
    while (finding->callers.count < MOST_CALLERS) {
        TallyRow caller = climb(finding, view, &climbers);
        if (caller.number == NONE)
            break;
        if (caller.weight < MAIN_CALLER * whole) {
            if (finding->callers.count == 0 && caller.weight >= TYPICAL_CALLER * whole) {
                finding->busiest_caller =
                    location_of(study, (FunctionId)caller.key, busiest_line(study->profile, &climbers));
                finding->busiest_caller_share = selection_share(&view->selection, caller.weight);
            }
            break;
        }
        VECTOR_PUSH(&finding->callers,
                    location_of(study, (FunctionId)caller.key, busiest_line(study->profile, &climbers)));
    }
    VECTOR_RELEASE(&climbers);
    for (size_t i = count_chained_callers(finding, view, graph); i-- > 0;)
        VECTOR_PUSH(&finding->chain, finding->callers.items[i]);
    VECTOR_PUSH(&finding->chain, finding->blame);
}
