#include <math.h>

#include "analyzers/driver/analyzer.h"
#include "base/tables/tally.h"

/* Healthy web services spend 5 to 18% in the collector, so its share alone proves nothing: it takes a culprit too. */
static const double COLLECTOR_SHARE = 0.10, WITH_ALLOCATOR_SHARE = 0.20;
/* Well above the healthy range, the collector is worth reporting with no culprit. */
static const double UNEXPLAINED_SHARE = 0.25;
/* A culprit has as much as a hotspot would, counting its part of the collector. */
static const double CULPRIT_SHARE = 0.25;
/* It causes this much of the allocation: planted problems had 83%, and the top site of a healthy program 38%. */
static const double CULPRIT_EVIDENCE = 0.6;
/* Where the collector cannot be seen, this much of its own is enough. */
static const double LEAST_OWN_SHARE = 0.10;
/* A healthy program's top site has others close behind, so a smaller one counts if it dwarfs the next. */
static const double LARGE_SITE = 0.33, DWARFS = 4;
/* Planted problems spent 50 to 66% of their cost in the allocator, and a plain hotspot 27%. */
static const double ALLOCATOR_OF_CULPRIT = 0.4;
/* With less than this in allocator frames, the profiler does not really show them. */
static const double ALLOCATOR_SHOWN = 0.05;

/* How busy the collector is, and who keeps it so. */
typedef struct {
    double collector;    /* its share of the time */
    bool is_unseen;      /* the profiler samples neither it nor the allocator, so allocation samples speak for both */
    Tally owners;        /* by how much they allocate */
    const char *source;  /* what that tally counts: "of sampled allocation" */
    bool from_allocator; /* it counts time in allocator frames */
} Pressure;

static const char *cannot_check(const Facts *facts)
{
    bool answers = facts->view->kind == KIND_ALLOC || metric_kind_is_time(facts->view->kind);
    return answers ? NULL : "needs a CPU, wall-time or allocation profile";
}

static bool is_allocating(const SampleInfo *info)
{
    return roles_have(info->beneath, ROLE_ALLOCATION);
}

static bool is_managing_memory(const SampleInfo *info)
{
    return is_allocating(info) || sample_is_collecting(info);
}

/* Building fewer objects saves the work of filling them too, but no waiting. */
static bool could_be_building(const SampleInfo *info)
{
    return is_managing_memory(info) || !sample_is_waiting(info);
}

/* Whoever was running when each collection began. */
static void tally_triggers(Tally *owners, const View *view)
{
    const Metric *metric = view->selection.metric;
    FunctionId running = NONE;
    for (size_t i = 0; i < metric->spans.count; i++) {
        const Span *span = &metric->spans.items[i];
        SampleInfo info = view_sample(view, span->sample);
        bool is_collecting = sample_is_collecting(&info);
        if (i > 0 && span->track != span[-1].track)
            running = NONE;
        if (!is_collecting || info.attribution.owner != NONE)
            running = info.attribution.owner;
        if (is_collecting && info.weight != 0 &&
            selection_covers(&view->selection, span->track, span->start_ns, span->end_ns))
            tally_add(owners, running, span->value);
    }
    if (metric->spans.count == 0)
        view_tally_owners(view, sample_is_collecting, owners);
}

/* From the best evidence that the file has. */
static void find_who_allocates(const Facts *facts, Pressure *pressure)
{
    const View *sampled = facts->views[KIND_ALLOC];
    if (sampled && !view_has_few_samples(sampled)) {
        view_tally_owners(sampled, NULL, &pressure->owners);
        pressure->source = "of sampled allocation";
    } else if (facts_share(facts, view_weigh(facts->view, is_allocating)) >= ALLOCATOR_SHOWN) {
        view_tally_owners(facts->view, is_allocating, &pressure->owners);
        pressure->source = "of the time in the allocator";
        pressure->from_allocator = true;
    } else {
        tally_triggers(&pressure->owners, facts->view);
        pressure->source = "of collections, going by what ran just before";
    }
}

static void advise(Candidate *candidate, const Facts *facts)
{
    candidate->finding.has_broad_advice = true;
    if (candidate->owner != NONE && candidate_advise_from_rules(candidate, facts, WASTE_GC))
        return;
    candidate->finding.strategy = STRATEGY_DO_IT_CHEAPER;
    candidate_advise(candidate, facts, "gc-pressure",
                     "Build fewer objects: hoist what is constant, size containers up front, reuse buffers.");
}

/* The collector's own threads have no caller, so whoever allocates takes a part of them. */
static double unowned_collection(const Facts *facts)
{
    return sample_set_weigh(&facts->owners.nobody.samples, facts->view, sample_is_collecting);
}

/* It allocates the most, but that is not why it is costly. */
static bool has_another_cause(const Facts *facts, const Pressure *pressure, const Owner *owner, double allocated)
{
    if (pressure->from_allocator)
        return pressure->collector < UNEXPLAINED_SHARE && allocated < ALLOCATOR_OF_CULPRIT * owner->samples.cost;
    /* `main` runs before most collections because it runs before everything. */
    if (labels_is_driver(facts->labels, owner->function))
        return pressure->collector < COLLECTOR_SHARE ||
               2 * sample_set_weigh(&owner->samples, facts->view, sample_is_self) < owner->samples.cost;
    /* With a quiet collector, known waste such as a deep copy explains it better. */
    double wasted;
    return pressure->collector < COLLECTOR_SHARE &&
           sample_set_main_waste(&owner->samples, facts->view, WASTE_HOTSPOT, &wasted) &&
           2 * wasted > owner->samples.cost;
}

/* NULL if no one function is the clear cause. */
static const Owner *find_culprit(const Facts *facts, const Pressure *pressure)
{
    TallyRow top = tally_top(&pressure->owners);
    const Owner *owner = owners_find(&facts->owners, (FunctionId)top.key);
    if (!owner || facts_share(facts, owner->samples.cost) < LEAST_OWN_SHARE)
        return NULL;
    double part = top.weight / pressure->owners.total;
    if (part < CULPRIT_EVIDENCE || has_another_cause(facts, pressure, owner, top.weight))
        return NULL;
    double cost = owner->samples.cost + part * unowned_collection(facts);
    return pressure->is_unseen || facts_share(facts, cost) >= CULPRIT_SHARE ? owner : NULL;
}

static void report_culprit(const Facts *facts, const Pressure *pressure, const Owner *owner, Candidates *candidates)
{
    Candidate *candidate = candidates_add(candidates, owner->function, "Allocation pressure");
    Finding *finding = &candidate->finding;
    double part = tally_top(&pressure->owners).weight / pressure->owners.total;
    candidate->evidence = sample_set_select(&owner->samples, facts->view, could_be_building);
    candidate->telling =
        sample_set_select(&candidate->evidence, facts->view, pressure->from_allocator ? is_allocating : NULL);
    advise(candidate, facts);
    sample_set_add_all(&candidate->evidence, &facts->owners.nobody.samples, facts->view, sample_is_collecting);
    finding->unowned_part = part;
    finding->confidence = CONFIDENCE_MEDIUM;
    finding->basis = "one function causes most of the allocation";
    prose_add(&finding->message, "allocates heavily");
    Buffer *evidence = finding_add_remark(finding, "Evidence");
    prose_printf(evidence, "it causes %s %s.", quantity_percent(part).text, pressure->source);
    if (pressure->collector >= ALLOCATOR_SHOWN)
        prose_printf(evidence, " The collector takes %s.", quantity_percent(pressure->collector).text);
    finding_add_number(finding, "allocation_share", part);
    finding_add_number(finding, "collector_share", pressure->collector);
}

static void report_unexplained(const Facts *facts, const Pressure *pressure, Candidates *candidates)
{
    Candidate *candidate = candidates_add(candidates, NONE, "Garbage collection");
    Finding *finding = &candidate->finding;
    candidate->evidence = sample_set_of_view(facts->view, sample_is_collecting);
    finding->is_plain = true;
    finding->confidence = CONFIDENCE_MEDIUM;
    finding->basis = "time in the collector";
    prose_add(&finding->message, "The collector is busy, and no one function is the clear cause");
    TallyRow top = tally_top(&pressure->owners);
    if (top.key != NONE)
        prose_printf(finding_add_remark(finding, "Evidence"), "`%s` causes the most, %s %s.",
                     study_name(facts->study, (FunctionId)top.key).text,
                     quantity_percent(top.weight / pressure->owners.total).text, pressure->source);
    /* The collector's own stacks lead nowhere, or to whoever happened to help it. */
    const Owner *busiest = owners_find(&facts->owners, (FunctionId)top.key);
    if (busiest)
        candidate->telling =
            sample_set_select(&busiest->samples, facts->view, pressure->from_allocator ? is_allocating : NULL);
    advise(candidate, facts);
    if (!facts->views[KIND_ALLOC])
        candidate_advise(candidate, facts, "record-allocations", "Record an allocation profile to see who allocates.");
}

static void check_time(const Facts *facts, Candidates *candidates)
{
    double sampled = facts_share(facts, view_weigh(facts->view, sample_is_collecting));
    Pressure pressure = {.collector = sampled};
    /* Some profilers sample only the program, and trace the collector's pauses beside it. */
    if (sampled == 0) {
        double duration_ns = profile_duration_ns(facts->selection->profile);
        pressure.collector = duration_ns > 0 ? fmin(1, facts->traced.gc_pause_ns / duration_ns) : 0;
        pressure.is_unseen = facts_allocate_briskly(facts);
    }
    double managing = facts_share(facts, view_weigh(facts->view, is_managing_memory));
    if (!pressure.is_unseen && pressure.collector < COLLECTOR_SHARE && managing < WITH_ALLOCATOR_SHARE)
        return;
    find_who_allocates(facts, &pressure);
    const Owner *culprit = find_culprit(facts, &pressure);
    if (culprit)
        report_culprit(facts, &pressure, culprit, candidates);
    else if (sampled >= UNEXPLAINED_SHARE)
        report_unexplained(facts, &pressure, candidates);
    tally_release(&pressure.owners);
}

/* Every allocation profile has a top site, so it takes most of the whole, or a site that dwarfs the next. */
static bool has_dominant_site(const Facts *facts)
{
    if (facts_count_owners(facts, CULPRIT_EVIDENCE) > 0)
        return true;
    const Owner *owners = facts->owners.ranked.items;
    return facts_count_owners(facts, LARGE_SITE) > 0 && facts->owners.ranked.count > 1 &&
           owners[0].samples.cost >= DWARFS * owners[1].samples.cost;
}

static void check_allocations(const Facts *facts, Candidates *candidates)
{
    bool matters = facts->is_chosen || facts_rest_on_allocation(facts);
    if (!matters || !has_dominant_site(facts))
        return;
    const Owner *owner = &facts->owners.ranked.items[0];
    Candidate *candidate = candidates_add(candidates, owner->function, "Allocation pressure");
    candidate->evidence = sample_set_select(&owner->samples, facts->view, NULL);
    candidate->finding.confidence = CONFIDENCE_MEDIUM;
    candidate->finding.basis = "allocation samples, which do not show what it costs in time";
    prose_add(&candidate->finding.message, "allocates far more than any other function");
    finding_add_number(&candidate->finding, "allocation_share", facts_share(facts, owner->samples.cost));
    advise(candidate, facts);
}

static void check(const Facts *facts, Candidates *candidates)
{
    if (facts->view->kind == KIND_ALLOC)
        check_allocations(facts, candidates);
    else if (facts->is_chosen && !facts_rest_on_allocation(facts))
        check_time(facts, candidates);
}

const Analyzer GC_PRESSURE = {
    .id = "gc-pressure",
    .text =
        {
            .summary = "Collector or allocator cost, and who allocates",
            .finds =
                "A collector that takes 10% of the time, or 20% with the allocator, and one function with 25% of the "
                "cost and 60% of the allocation. Who allocates is taken from allocation samples, else allocator "
                "frames, else the sample before each collection. With no culprit it reports a collector from 25%. In "
                "an allocation profile, one function with 60%, or with a third and four times the next.",
            .costs = "Each object is paid for twice: when it is made, and when it is collected or freed.",
            .example = "A formatter that rebuilds the same 400-entry table of strings for every commit.",
            .fix = "Hoist what is constant, build only what is used, size containers up front, and reuse buffers.",
            .wrong = "Whoever triggers a collection need not be who filled the heap. A heap limit that is too tight "
                     "keeps the collector busy whatever the code does.",
        },
    .cannot_check = cannot_check,
    .cannot_rule_out = facts_need_samples,
    .check = check,
};
