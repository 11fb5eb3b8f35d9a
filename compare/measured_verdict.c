#include "compare/measured_verdict.h"

#include <math.h>

/* Profiles can place a change in waiting only if their own totals moved by this much of it. */
static const double LEAST_SEEN = 0.5;
/* Past this, an interval is too lopsided to be given as plus or minus. */
static const double WIDEST_MARGIN = 0.25;

static const char NO_FORMAT[] = "none";

/* Of a run, on average; 0 unless the profiles are of wall time. */
static double profiled_wall_s(const StudyList *runs)
{
    double sum = 0;
    for (size_t i = 0; i < runs->count; i++) {
        const View *view = &runs->items[i]->view;
        if (view->kind == KIND_WALL && selection_unit(&view->selection) == UNIT_NANOSECONDS)
            sum += view->selection.analyzed;
    }
    return sum / 1e9 / (double)runs->count;
}

MeasuredTotals measured_totals_for(const Measurement *measurement, const StudyList runs[SIDE_COUNT])
{
    const Estimate *cpu = &measurement->cpu, *wall = &measurement->wall, *scale = measurement_decisive(measurement);
    double base_s = profiled_wall_s(&runs[SIDE_BASE]), head_s = profiled_wall_s(&runs[SIDE_HEAD]);
    bool differ = measurement->verdict == CHANGE_REGRESSED || measurement->verdict == CHANGE_IMPROVED;
    bool is_unseen = differ && scale == wall && (head_s - base_s) / (wall->change * wall->base_s) < LEAST_SEEN;
    /* Waiting that a profile holds would seem to grow with the processor time. */
    bool holds_waiting = wall->is_judged && base_s > (cpu->base_s + wall->base_s) / 2;
    if (holds_waiting && wall->change * cpu->change > 0)
        scale = wall;
    bool is_timed = measurement->pairs > 0;
    return (MeasuredTotals){{is_timed ? 1e9 * scale->base_s : 1, is_timed ? 1e9 * estimate_head_s(scale) : 1},
                            differ,
                            is_unseen,
                            measurement};
}

Profile measured_stand_in(const Measurement *measurement, SideId side)
{
    const Estimate *cpu = &measurement->cpu;
    Profile profile;
    profile_init(&profile);
    Run run = {.file = profile_add_string(&profile, slice_of(measurement->names[side])), .format = NO_FORMAT};
    VECTOR_PUSH(&profile.runs, run);
    MetricId metric =
        profile_add_metric(&profile, slice_of("cpu"), (MetricType){.kind = KIND_CPU, .unit = UNIT_NANOSECONDS});
    double cost_ns = round(1e9 * (side == SIDE_BASE ? cpu->base_s : estimate_head_s(cpu)));
    profile_add_sample(&profile, metric,
                       (Sample){.stack = NONE, .thread = NONE, .value = fmax(cost_ns, 1), .count = 1});
    return profile;
}

bool measured_has_profiles(const Comparison *comparison)
{
    return strcmp(comparison->sides[SIDE_HEAD].whole->profile->runs.items[0].format, NO_FORMAT) != 0;
}

static const char *name_of(const Measurement *measurement, const Estimate *estimate)
{
    return estimate == &measurement->cpu ? "processor time" : "wall time";
}

void estimate_describe(const Estimate *estimate, Buffer *prose)
{
    double margin = (estimate->high - estimate->low) / 2;
    prose_printf(prose, "%+.1f%%", 100 * estimate->change);
    if (margin <= WIDEST_MARGIN)
        prose_printf(prose, " \xc2\xb1 %.1f", 100 * margin);
    else if (margin < 100)
        prose_printf(prose, " (%+.0f%% to %+.0f%%)", 100 * estimate->low, 100 * estimate->high);
}

static const char *advice_for_whole(const Comparison *comparison, bool is_wall)
{
    if (is_wall && comparison->options.measured.measurement->in_turns)
        return "Look in the change for a new sleep, query or request, or for work that no longer runs in parallel.";
    if (is_wall)
        return "Look in the change for a new sleep, query, request or read from disk.";
    if (!measured_has_profiles(comparison))
        return "Look in the change for new work. With a profiler, this report would name the function.";
    return NULL;
}

/* The one finding that there is when the profiles cannot place the change. */
static void describe_whole(const Comparison *comparison, Finding *finding)
{
    const Measurement *measurement = comparison->options.measured.measurement;
    const Estimate *estimate = measurement_decisive(measurement);
    bool is_wall = estimate == &measurement->wall, rose = estimate->change > 0;
    if (is_wall && !measurement->in_turns)
        finding->title = rose ? "More waiting" : "Less waiting";
    buffer_truncate(&finding->message, 0);
    prose_printf(&finding->message, "The command's %s went from %s to %s: ", name_of(measurement, estimate),
                 quantity_of(1e9 * estimate->base_s, UNIT_NANOSECONDS).text,
                 quantity_of(1e9 * estimate_head_s(estimate), UNIT_NANOSECONDS).text);
    estimate_describe(estimate, &finding->message);
    prose_add(&finding->message, ".");
    finding->cost.metric = is_wall ? "wall" : "cpu";
    finding->confidence = CONFIDENCE_HIGH;
    finding->basis = "timed in pairs";
    const char *advice = rose ? advice_for_whole(comparison, is_wall) : NULL;
    if (advice) {
        buffer_truncate(&finding->advice, 0);
        prose_add(&finding->advice, advice);
    }
}

static void describe_wholes(const Comparison *comparison, Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        if (!findings->items[i].has_blame && findings->items[i].path.count == 0 && findings->count == 1)
            describe_whole(comparison, &findings->items[i]);
}

void measured_explain(Comparison *comparison)
{
    const Measurement *measurement = comparison->options.measured.measurement;
    describe_wholes(comparison, &comparison->regressions);
    describe_wholes(comparison, &comparison->improvements);
    /* Where the profiles have no part in the result, what they could or could not show is beside the point. */
    if (!comparison->options.measured.differ || !measured_has_profiles(comparison))
        notes_release(&comparison->notes);
    if (comparison->options.measured.is_unseen) {
        notes_release(&comparison->notes);
        prose_add(notes_add(&comparison->notes), "No profile shows this change in waiting, so no function is blamed.");
    }
    for (size_t i = 0; measurement->notes && i < measurement->notes->count; i++)
        buffer_add(notes_add(&comparison->notes), buffer_slice(&measurement->notes->items[i]));
    comparison->detectable = comparison->detectable_growth = measurement->threshold;
    buffer_truncate(&comparison->why_inconclusive, 0);
    if (measurement->verdict == CHANGE_INCONCLUSIVE)
        buffer_add_text(&comparison->why_inconclusive, measurement->why_unsettled);
}

/* "Regressed. Processor time +3.9% ± 0.6: `digest` (`job.js:4`)." */
void measured_summarise(Comparison *comparison)
{
    const Measurement *measurement = comparison->options.measured.measurement;
    const Estimate *first = measurement_decisive(measurement);
    const Estimate *second = first == &measurement->cpu ? &measurement->wall : &measurement->cpu;
    const Findings *findings =
        comparison->verdict == CHANGE_REGRESSED ? &comparison->regressions : &comparison->improvements;
    bool is_explained = comparison->options.measured.differ && comparison->verdict == measurement->verdict;
    Buffer *summary = &comparison->summary;
    if (measurement->pairs == 0)
        return;
    if (is_explained || (comparison->verdict == CHANGE_UNCHANGED && comparison->accepted == 0))
        buffer_truncate(summary, 0);
    if (is_explained)
        prose_add(summary, comparison->verdict == CHANGE_REGRESSED ? "Regressed." : "Improved.");
    else if (summary->size == 0)
        prose_printf(summary, "Unchanged: no rise of %s.", quantity_percent(measurement->threshold).text);
    prose_add(summary, first == &measurement->cpu ? " Processor time " : " Wall time ");
    estimate_describe(first, summary);
    if (is_explained && findings->items[0].has_blame) {
        /* The base's folder is a temporary one, and the finding has the whole path. */
        Location blame = findings->items[0].blame;
        blame.file = slice_base_name(blame.file);
        prose_add(summary, ": ");
        location_describe(&blame, summary);
    }
    if (second->is_judged) {
        prose_printf(summary, "; %s ", name_of(measurement, second));
        estimate_describe(second, summary);
    }
    prose_add(summary, ".");
}
