#include "analyzers/call_order.h"

/* A longer gap between samples means that the thread was doing something that was not recorded. */
static const int64_t LONGEST_GAP_NS = 10000000;

typedef enum { ELSEWHERE, PAUSED, IN_CALLER, RUNNING, WAITING } Standing;

/* By FunctionId: whether it is above the owner, within a request, in any of its samples. */
static bool *find_callers(const View *view, const Owner *owner)
{
    const Profile *profile = view->tree.profile;
    bool *callers = memory_zeroed(profile->functions.count, sizeof *callers);
    bool *climbed = memory_zeroed(profile_stack_count(profile), sizeof *climbed);
    for (size_t i = 0; i < owner->sample_count; i++) {
        StackId site = view_look(view, owner->samples[i]).place.site;
        for (; site != NONE && !climbed[site]; site = places_site_above(view->places, site)) {
            climbed[site] = true;
            callers[places_at(view->places, site).owner] = true;
        }
    }
    memory_free(climbed);
    return callers;
}

/* By SampleId. */
static uint8_t *find_standings(const View *view, const Owner *owner)
{
    uint8_t *standings = memory_zeroed(view_sample_count(view), sizeof *standings);
    bool *callers = find_callers(view, owner);
    for (SampleId id = 0; id < view_sample_count(view); id++) {
        Look look = view_look(view, id);
        if (look_is_collecting(&look) || look_is_stalled(&look))
            standings[id] = PAUSED;
        else if (look.place.owner != NONE && callers[look.place.owner] && call_tree_has(&view->tree, id))
            standings[id] = IN_CALLER;
    }
    for (size_t i = 0; i < owner->sample_count; i++) {
        Look look = view_look(view, owner->samples[i]);
        if (standings[owner->samples[i]] != PAUSED)
            standings[owner->samples[i]] = look_awaits_answer(&look) ? WAITING : RUNNING;
    }
    memory_free(callers);
    return standings;
}

CallOrder call_order_of(const View *view, const Owner *owner)
{
    const Metric *metric = view->tree.metric;
    CallOrder order = {0};
    if (metric->spans.count == 0 || metric->type.unit != UNIT_NANOSECONDS)
        return order;
    uint8_t *standings = find_standings(view, owner);
    bool in_visit = false;
    double wait_ns = 0, squares = 0; /* of the wait in progress, and of all of them */
    for (size_t i = 0; i < metric->spans.count; i++) {
        const Span *span = &metric->spans.items[i];
        Standing standing = call_tree_covers(&view->tree, span->track, span->start_ns, span->end_ns)
                                ? standings[span->sample]
                                : ELSEWHERE;
        bool follows_on = i > 0 && span->track == span[-1].track && span->start_ns - span[-1].end_ns <= LONGEST_GAP_NS;
        in_visit &= follows_on && standing != ELSEWHERE;
        if (!follows_on || (standing != WAITING && standing != PAUSED))
            wait_ns = 0;
        if (standing != RUNNING && standing != WAITING)
            continue;
        order.visits += !in_visit;
        order.visit_ns += span->value;
        in_visit = true;
        if (standing == WAITING && span->value > 0) {
            order.waits += wait_ns == 0;
            order.wait_ns += span->value;
            squares += span->value * (2 * wait_ns + span->value);
            wait_ns += span->value;
        }
    }
    order.typical_wait_ns = order.wait_ns > 0 ? squares / order.wait_ns : 0;
    memory_free(standings);
    return order;
}
