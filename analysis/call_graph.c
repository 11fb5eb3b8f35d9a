#include "analysis/call_graph.h"

/* A few samples always stray in from elsewhere, or lose their callers. */
static const double NEARLY_ALL = 0.9;
/* On real bugs, the function to fix was never above this unless its own code was the cost. */
static const double TRUNK_SHARE = 0.85;
enum { LOOK_AHEAD = 32 };

/* By StackId: the cost at and beneath each site. */
static double *sum_sites(CallGraph *graph, const View *view, const SampleSet *samples)
{
    size_t stack_count = profile_stack_count(view->selection.profile);
    size_t count = samples ? samples->ids.count : view_sample_count(view);
    double *totals = memory_zeroed(stack_count, sizeof *totals);
    for (size_t i = 0; i < count; i++) {
        SampleId id = samples ? samples->ids.items[i] : (SampleId)i;
        Attribution attribution = view->sample_attributions[id];
        if (attribution.site == NONE) {
            SampleInfo info = view_sample(view, id);
            graph->collector += sample_is_collecting(&info) ? info.weight : 0;
            continue;
        }
        totals[attribution.site] += view->selection.weights[id];
        graph->nodes[attribution.owner].own += view->selection.weights[id];
    }
    for (StackId site = (StackId)stack_count; site-- > 0;) {
        StackId above = totals[site] != 0 ? attribution_site_above(view->attributions, site) : NONE;
        if (above != NONE)
            totals[above] += totals[site];
    }
    return totals;
}

/* Most functions have one caller, so the first is counted in the node, and only the others in the tally. */
static void add_call(CallGraph *graph, Tally *other_calls, FunctionId caller, FunctionId function, double weight)
{
    CallNode *callee = &graph->nodes[function];
    callee->main_caller = callee->main_caller == NONE ? caller : callee->main_caller;
    if (callee->main_caller == caller)
        callee->from_main_caller += weight;
    else
        tally_add(other_calls, id_pair(caller, function), weight);
}

static void choose_main_callers(CallGraph *graph, size_t function_count, const Tally *calls)
{
    /* In a difference between two profiles, a caller may bring less than nothing. */
    for (CallNode *node = graph->nodes; node < graph->nodes + function_count; node++)
        if (node->from_main_caller <= 0)
            *node = (CallNode){node->own, node->total, NONE, 0};
    for (size_t i = 0; i < calls->weights.count; i++) {
        uint64_t pair = calls->keys.keys.items[i];
        CallNode *callee = &graph->nodes[(FunctionId)pair];
        if (calls->weights.items[i] > callee->from_main_caller) {
            callee->main_caller = (FunctionId)(pair >> 32);
            callee->from_main_caller = calls->weights.items[i];
        }
    }
}

void call_graph_init(CallGraph *graph, const View *view, const SampleSet *samples)
{
    const Attributions *attributions = view->attributions;
    const Profile *profile = attributions->profile;
    *graph = (CallGraph){.nodes = memory_zeroed(profile->functions.count, sizeof *graph->nodes)};
    for (FunctionId id = 0; id < profile->functions.count; id++)
        graph->nodes[id].main_caller = NONE;
    double *totals = sum_sites(graph, view, samples);
    uint32_t *counted_until = memory_zeroed(profile->functions.count, sizeof *counted_until);
    Tally calls = {0};
    for (uint32_t at = 0; at < profile_stack_count(profile); at++) {
        if (at + LOOK_AHEAD < profile_stack_count(profile)) {
            memory_prefetch(&totals[attributions->depth_first[at + LOOK_AHEAD].node]);
            memory_prefetch(&attributions->links[attributions->depth_first[at + LOOK_AHEAD].node]);
        }
        TrieVisit visit = attributions->depth_first[at];
        if (totals[visit.node] == 0)
            continue;
        FunctionId function = attribution_owner(attributions, visit.node);
        if (!trie_visit_is_outermost(visit, at, &counted_until[function]))
            continue;
        graph->nodes[function].total += totals[visit.node];
        FunctionId caller = attribution_owner(attributions, attribution_site_above(attributions, visit.node));
        if (caller != NONE)
            add_call(graph, &calls, caller, function, totals[visit.node]);
    }
    choose_main_callers(graph, profile->functions.count, &calls);
    tally_release(&calls);
    memory_free(counted_until);
    memory_free(totals);
}

void call_graph_release(CallGraph *graph)
{
    memory_free(graph->nodes);
    graph->nodes = NULL;
}

FunctionId call_graph_sole_caller(const CallGraph *graph, FunctionId function)
{
    const CallNode *node = &graph->nodes[function];
    return node->from_main_caller >= NEARLY_ALL * node->total ? node->main_caller : NONE;
}

bool call_graph_is_trunk(const CallGraph *graph, const View *view, FunctionId function)
{
    return graph->nodes[function].total > TRUNK_SHARE * (view->selection.analyzed - graph->collector);
}
