#include "compare/trend/trend.h"

#include <math.h>

#include "compare/trend/analyzer.h"
#include "compare/trend/growths.h"
#include "compare/trend/run_order.h"
#include "model/merge.h"

/* Two sizes always lie on some curve, and a step needs two runs a side. */
enum { FEWEST_SIZES = 3, FEWEST_RUNS = 4 };
/* Of the largest size over the smallest. Over less, n squared differs from n by no more than machines do. */
static const double LEAST_RANGE = 3;
/* With fewer in the smallest run or the largest, a function could grow from a tenth to a third of the cost unseen. */
static const double FEWEST_SMALL_SAMPLES = 50, FEWEST_LARGE_SAMPLES = 300;
/* In a third of a series over time; with fewer, a rise of ten points could go unseen. Heap samples are larger. */
static const double FEWEST_SAMPLES = 200, FEWEST_HELD_SAMPLES = 20;

/* What a steady report states its reach for: "a tenth". */
static const double EXAMPLE_SHARE = 0.1;

const char *trend_verdict_name(TrendVerdict verdict)
{
    static const char *const NAMES[] = {"steady", "growing", "inconclusive"};
    return NAMES[verdict];
}

bool trend_parse_sizes(const char *text, NumberVector *sizes, Error *error)
{
    for (Slice rest = slice_of(text); rest.size > 0;) {
        Slice word = slice_trim(slice_take_until(&rest, ','));
        double size;
        if (!slice_to_number(word, &size) || size <= 0)
            return FAIL(error,
                        "--sizes cannot hold \"%s\"; give a number above 0 for each profile, such as 1000,2000,4000",
                        shown(word).text);
        VECTOR_PUSH(sizes, size);
    }
    return true;
}

void trend_init(Trend *trend, Rulebook *book, const TrendOptions *options)
{
    *trend = (Trend){.options = *options, .book = book, .has_times = true};
}

/* Folded text does not say whether its numbers are samples or weights. Its reader guesses from their size. */
static bool measure_alike(const Profile *a, const Profile *b)
{
    MetricType first = a->metrics.items[a->default_metric].type, second = b->metrics.items[b->default_metric].type;
    return profile_can_merge(a, b) ||
           (strcmp(a->runs.items[0].format, b->runs.items[0].format) == 0 && first.unit == second.unit &&
            first.kind == second.kind && first.counts != second.counts);
}

static bool check_run(const Trend *trend, const Study *study, Error *error)
{
    const Profile *profile = study->profile, *last = &trend->last;
    const char *file = profile_string(profile, profile->runs.items[0].file).data;
    if (trend->matrix.runs.count > 0 && !measure_alike(last, profile)) {
        const Metric *its = &profile->metrics.items[profile->default_metric],
                     *other = &last->metrics.items[last->default_metric];
        return FAIL(error,
                    "%s measures %s (%s, %s) but %s measures %s (%s, %s); give runs that were recorded in one way, or "
                    "choose with --metric",
                    profile_string(last, last->runs.items[0].file).data, metric_kind_phrase(other->type.kind),
                    profile_string(last, other->name).data, unit_name(other->type.unit), file,
                    metric_kind_phrase(its->type.kind), profile_string(profile, its->name).data,
                    unit_name(its->type.unit));
    }
    for (SampleId id = 0; id < view_sample_count(&study->view); id++)
        if (study->view.selection.weights[id] < 0)
            return FAIL(error,
                        "%s: it has negative values, so it is already a difference; give the recordings themselves",
                        file);
    return true;
}

/* Which size is whose is known only once the runs are in order, so until then the costliest run stands for the largest.
 */
static bool is_last_so_far(const Trend *trend, const MatrixRun *run)
{
    const MatrixRun *last = &trend->matrix.runs.items[trend->last_added];
    if (run == last || last->total == 0 || run->total == 0)
        return run == last || run->total > last->total;
    return trend->options.sizes.count > 0 ? run->total > last->total
                                          : run_order_compare(run, last, trend->has_times) > 0;
}

static void keep_copy(Trend *trend, const Profile *profile)
{
    const Metric *metric = &profile->metrics.items[profile->default_metric];
    profile_release(&trend->last);
    profile_init(&trend->last);
    profile_add_metric(&trend->last, profile_string(profile, metric->name), metric->type);
    profile_merge(&trend->last, profile);
    trend->last.warnings.count = 0;
    trend->last_added = trend->matrix.runs.count - 1;
}

bool trend_add_run(Trend *trend, const Profile *profile, uint32_t group, Error *error)
{
    /* Start-up would be set aside in some runs, and kept in those where it is most of the cost. So it is kept in all,
     * and the study of the last run says whether it can be blamed. */
    StudyOptions options = trend->options.study;
    options.keep = options.keep == KEEP_WORK ? KEEP_START_UP_TOO : options.keep;
    Study *study = study_new(profile, trend->book, &options, error);
    if (!study)
        return false;
    bool ok = check_run(trend, study, error);
    if (ok) {
        MatrixRun *run = run_matrix_add(&trend->matrix, study, (RunLabels){.group = group});
        run_matrix_drop(run);
        trend->has_times &= run->recorded_ns > 0;
        trend->is_incomplete |= run->is_incomplete;
        if (is_last_so_far(trend, run))
            keep_copy(trend, profile);
    }
    study_free(study);
    return ok;
}

void trend_add_warnings(Trend *trend, const Profile *profile)
{
    trend->is_incomplete |= profile_is_incomplete(profile);
    for (size_t i = 0; i < profile->warnings.count; i++) {
        const Warning *warning = &profile->warnings.items[i];
        profile_warn(&trend->last, warning->code, warning->count, profile_string(profile, warning->message).data);
    }
}

static void check_sizes(const RunMatrix *matrix, bool is_held, Buffer *reason)
{
    const MatrixRun *first = &matrix->runs.items[0], *last = &VECTOR_LAST(&matrix->runs);
    size_t distinct = 1;
    for (const MatrixRun *run = first + 1; run <= last; run++)
        distinct += run->labels.size != run[-1].labels.size;
    double size = first->labels.size;
    if (distinct < FEWEST_SIZES || last->labels.size < LEAST_RANGE * size)
        prose_printf(reason, "%s; record at three sizes or more, such as %.10g, %.10g and %.10g",
                     distinct < FEWEST_SIZES ? "there are too few sizes" : "the sizes are too close together", size,
                     2 * size, 4 * size);
    else if (!is_held && first->samples > 0 &&
             (first->samples < FEWEST_SMALL_SAMPLES || last->samples < FEWEST_LARGE_SAMPLES))
        prose_add(reason,
                  "there are too few samples; repeat the work equally often at each size, until the smallest has 300");
}

static void check_series(const TrendFacts *facts, Buffer *reason)
{
    double samples = 0;
    for (size_t run = 0; run < facts->count; run++)
        samples += facts->matrix->runs.items[run].samples;
    if (facts->count < FEWEST_RUNS)
        prose_printf(reason,
                     "there are too few profiles; record at least %d, and %d to tell a leak from a cache. If these "
                     "differ in the size "
                     "of their input, give `--sizes`",
                     FEWEST_RUNS, FEWEST_SURE_RUNS);
    else if (samples > 0 && facts->view->kind != KIND_OTHER &&
             samples / 3 < (facts->is_held ? FEWEST_HELD_SAMPLES : FEWEST_SAMPLES))
        prose_add(reason, "there are too few samples; record each run for longer, or record more of them");
    else if (!facts->is_held && !facts->speed_is_known)
        prose_add(reason, "one function has nearly all of the cost, so its growth cannot be told from the traffic's or "
                          "the machine's");
}

/* Says why the runs cannot be searched, if they cannot. */
static bool can_search(const TrendFacts *facts, Buffer *reason)
{
    const RunMatrix *matrix = facts->matrix;
    for (size_t run = 0; run < facts->count && (facts->has_sizes || !facts->is_held); run++) {
        if (matrix->runs.items[run].total == 0) {
            prose_printf(reason, "`%s` has no samples of work; leave it out", shown(matrix->runs.items[run].name).text);
            return false;
        }
    }
    if (facts->has_sizes)
        check_sizes(matrix, facts->is_held, reason);
    else
        check_series(facts, reason);
    return reason->size == 0;
}

/* More input for under half of the cost, and falling all the way, is a list of sizes that belongs to other files. */
static bool check_order_of_sizes(const RunMatrix *matrix, Error *error)
{
    const MatrixRun *first = &matrix->runs.items[0], *last = &VECTOR_LAST(&matrix->runs);
    return last->labels.size < LEAST_RANGE * first->labels.size || last->total == 0 || 2 * last->total > first->total ||
           FAIL(error,
                "%s, at size %.10g, cost under half as much as %s, at size %.10g; give --sizes in the order of the "
                "profiles",
                shown(last->file).text, last->labels.size, shown(first->file).text, first->labels.size);
}

static void add_notes(Trend *trend, const TrendFacts *facts)
{
    const char *scale =
        "Each run is corrected for its traffic and its machine, so everything growing alike would not show.";
    if (facts->has_sizes)
        scale = "Growth is measured against the size and against the other functions, so each run must repeat the work "
                "equally often.";
    else if (facts->is_held)
        scale =
            "What is held is compared as recorded, so the runs should be of one process, with no restart between them.";
    prose_add(notes_add(&trend->notes), scale);
    if (trend->findings.count > 0)
        return;
    if (facts->has_sizes)
        prose_add(notes_add(&trend->notes),
                  "Growth whose excess is under 8% of the largest run is not reported. Larger sizes would show it.");
    else
        prose_printf(notes_add(&trend->notes),
                     "A function with a tenth of the total would have had to reach about %s to show.",
                     quantity_percent(trend_facts_detectable(facts, EXAMPLE_SHARE)).text);
}

static void search(Trend *trend)
{
    TrendFacts facts;
    trend_facts_init(&facts, &trend->matrix, &trend->study->view);
    if (can_search(&facts, &trend->why_inconclusive)) {
        growths_find(trend, &facts);
        add_notes(trend, &facts);
    }
    if (trend->is_incomplete && trend->why_inconclusive.size == 0)
        prose_add(&trend->why_inconclusive, "a run was cut short or lost; record or copy it again, or leave it out");
    if (trend->is_incomplete && trend->findings.count > 0)
        prose_add(notes_add(&trend->notes), "A run was cut short or lost.");
    trend_facts_release(&facts);
}

bool trend_finish(Trend *trend, Error *error)
{
    size_t runs = trend->matrix.runs.count, sizes = trend->options.sizes.count;
    if (runs == 0)
        return FAIL(error, "no profile was given; add one before asking");
    if (sizes > 0 && sizes != runs)
        return FAIL(error, "--sizes has %s but there %s %s; give one size for each, in their order",
                    quantity_counted((double)sizes, "size").text, runs == 1 ? "is" : "are",
                    quantity_counted((double)runs, "profile").text);
    run_order_sort(&trend->matrix, trend->has_times, &trend->options.sizes);
    if (sizes > 0 && !check_order_of_sizes(&trend->matrix, error))
        return false;
    trend->study = study_new(&trend->last, trend->book, &trend->options.study, error);
    if (!trend->study)
        return false;
    VECTOR_PUSH(&trend->studies, trend->study);
    trend->keys = run_matrix_add_merge(&trend->matrix, trend->study);
    run_matrix_settle(&trend->matrix);
    run_matrix_keys_of(&trend->matrix, trend->study, trend->keys);

    search(trend);
    trend_conclude(trend);
    return true;
}

void trend_conclude(Trend *trend)
{
    Buffer *summary = &trend->summary;
    buffer_truncate(summary, 0);
    if (trend->findings.count > 0) {
        const Finding *first = &trend->findings.items[0];
        trend->verdict = TREND_GROWING;
        prose_printf(summary, "Growing. %s in `%s`: the excess is %s of the %s run", first->title,
                     first->blame.label.text, quantity_percent(first->cost.share).text,
                     trend->options.sizes.count > 0 ? "largest" : "last");
        if (trend->findings.count > 1)
            prose_printf(summary, ", and %s", quantity_counted((double)trend->findings.count - 1, "more finding").text);
    } else if (trend->why_inconclusive.size > 0) {
        trend->verdict = TREND_INCONCLUSIVE;
        prose_printf(summary, "Inconclusive: %s", buffer_text(&trend->why_inconclusive));
    } else {
        trend->verdict = TREND_STEADY;
        prose_printf(summary, "Steady: nothing %s%s", trend->accepted > 0 ? "unaccepted " : "",
                     trend->options.sizes.count > 0 ? "grows much faster than the input"
                                                    : "keeps growing or has stepped up");
    }
    prose_add(summary, ".");
}

const Curve *trend_curve_of(const Trend *trend, const Finding *finding)
{
    const Curve *curve = trend->curves.items;
    while (curve->function != finding->blame.function)
        curve++;
    return curve;
}

void trend_release(Trend *trend)
{
    findings_release(&trend->findings);
    for (size_t i = 0; i < trend->curves.count; i++) {
        VECTOR_RELEASE(&trend->curves.items[i].costs);
        VECTOR_RELEASE(&trend->curves.items[i].levels);
    }
    VECTOR_RELEASE(&trend->curves);
    notes_release(&trend->notes);
    buffer_release(&trend->summary);
    buffer_release(&trend->why_inconclusive);
    memory_free(trend->keys);
    study_list_release(&trend->studies);
    profile_release(&trend->last);
    run_matrix_release(&trend->matrix);
}
