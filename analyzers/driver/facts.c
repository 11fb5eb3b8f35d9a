#include "analyzers/driver/facts.h"

#include "analysis/calls/counted_calls.h"
#include "base/job.h"

/* No healthy program that was measured had one function with this much, other than by design. */
static const double OVERWHELMING_SHARE = 0.4;
/* A process that allocates less than 20 MB a second cannot be suffering from it. */
static const double LEAST_BYTES_PER_NS = 0.02;

/* Of several metrics of one kind, time or bytes say more than a count. */
static MetricId metric_of_kind(const Profile *profile, MetricKind kind)
{
    MetricId best = NONE;
    for (MetricId id = 0; id < profile->metrics.count; id++) {
        MetricType type = profile->metrics.items[id].type;
        if (type.kind == kind &&
            (best == NONE || (profile->metrics.items[best].type.unit == UNIT_COUNT && type.unit != UNIT_COUNT)))
            best = id;
    }
    return best;
}

static void gather_graph(void *context)
{
    Facts *facts = context;
    call_graph_init(&facts->graph, facts->view, NULL);
}

static void gather_calls(Facts *facts)
{
    StackId *sites = call_sites_past_wrappers(facts->view);
    traced_calls_init(&facts->traced, facts->view, sites);
    call_sites_init(&facts->calls, facts->view, &facts->traced, sites);
    counted_calls_settle(&facts->calls, facts->view, sites);
    memory_free(sites);
}

static void gather(Facts *facts, const Study *study, const View *view, bool with_calls)
{
    *facts = (Facts){.study = study,
                     .labels = &study->labels,
                     .view = view,
                     .selection = &view->selection,
                     .is_chosen = view == &study->view};
    Job graph;
    job_start(&graph, study_executor(study), gather_graph, facts);
    owners_init(&facts->owners, view, NULL, NULL);
    if (with_calls)
        gather_calls(facts);
    job_wait(&graph);
}

void facts_init(Facts *facts, const Study *study)
{
    gather(facts, study, &study->view, false);
}

void facts_release(Facts *facts)
{
    call_sites_release(&facts->calls);
    traced_calls_release(&facts->traced);
    call_graph_release(&facts->graph);
    owners_release(&facts->owners);
}

void study_facts_init(StudyFacts *all, const Study *study, Traffic traffic)
{
    *all = (StudyFacts){.count = 1};
    gather(&all->items[0], study, &study->view, true);
    for (MetricKind kind = 0; kind < KIND_OTHER; kind++) {
        Measure measure = {metric_of_kind(study->profile, kind), false};
        if (kind == study->view.kind || measure.metric == NONE ||
            measure.metric == study->view.selection.measure.metric)
            continue;
        /* A filter may keep nothing of another metric, which is no error. */
        View *view = &all->other_views[all->count];
        if (study_open_view(study, measure, view))
            gather(&all->items[all->count++], study, view, true);
        else
            view_release(view);
    }
    for (size_t i = 0; i < all->count; i++) {
        all->items[i].traffic = traffic;
        for (size_t j = 0; j < all->count; j++)
            all->items[i].views[all->items[j].view->kind] = all->items[j].view;
    }
}

void study_facts_release(StudyFacts *all)
{
    for (size_t i = 0; i < all->count; i++) {
        facts_release(&all->items[i]);
        view_release(&all->other_views[i]);
    }
}

size_t facts_count_owners(const Facts *facts, double least_share)
{
    return owners_count_from(&facts->owners, facts->view, least_share);
}

const char *facts_need_time(const Facts *facts)
{
    return metric_kind_is_time(facts->view->kind) ? NULL : "needs a CPU or wall-time profile";
}

const char *facts_need_samples(const Facts *facts)
{
    return view_has_few_samples(facts->view) ? "needs more samples" : NULL;
}

const char *facts_need_waits(const Facts *facts)
{
    return facts->view->kind == KIND_CPU ? "needs a wall-time profile" : facts_need_samples(facts);
}

bool facts_allocate_briskly(const Facts *facts)
{
    const View *allocations = facts->views[KIND_ALLOC];
    return allocations && !view_has_few_samples(allocations) && selection_unit(&allocations->selection) == UNIT_BYTES &&
           allocations->selection.analyzed >= LEAST_BYTES_PER_NS * profile_duration_ns(facts->study->profile);
}

bool facts_rest_on_allocation(const Facts *facts)
{
    const View *chosen = &facts->study->view;
    bool time_can_tell = metric_kind_is_time(chosen->kind) && !view_has_few_samples(chosen);
    return !time_can_tell && facts_allocate_briskly(facts);
}

double exceptions_per_second(const Profile *profile)
{
    double thrown = 0, seconds = 0;
    for (RunId run = 0; run < profile->runs.count; run++) {
        thrown += profile->runs.items[run].exceptions;
        seconds += profile->runs.items[run].exceptions_span_ns / 1e9;
    }
    return seconds > 0 ? thrown / seconds : 0;
}

Confidence facts_confidence_in(const Facts *facts, double weight)
{
    double share = facts_share(facts, weight);
    return share - selection_margin(facts->selection, share) >= OVERWHELMING_SHARE ? CONFIDENCE_HIGH
                                                                                   : CONFIDENCE_MEDIUM;
}
