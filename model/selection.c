#include "model/selection.h"

#include <math.h>

#include "model/stacks_under.h"

static const char SAMPLES[] = "samples";

/* The metric whose counts "samples" stands for: the default if it has counts, else the first that does. */
static MetricId counted_metric(const Profile *profile)
{
    if (profile->metrics.items[profile->default_metric].type.counts == COUNTS_EXACT)
        return profile->default_metric;
    for (MetricId id = 0; id < profile->metrics.count; id++)
        if (profile->metrics.items[id].type.counts == COUNTS_EXACT)
            return id;
    return NONE;
}

static MetricId named_metric(const Profile *profile, const char *name)
{
    for (MetricId id = 0; id < profile->metrics.count; id++)
        if (slice_is(profile_string(profile, profile->metrics.items[id].name), name))
            return id;
    return NONE;
}

void measure_list(const Profile *profile, TextVector *names)
{
    for (MetricId id = 0; id < profile->metrics.count; id++)
        VECTOR_PUSH(names, profile_string(profile, profile->metrics.items[id].name).data);
    if (named_metric(profile, SAMPLES) == NONE && counted_metric(profile) != NONE)
        VECTOR_PUSH(names, SAMPLES);
}

bool measure_find(const Profile *profile, const char *name, Measure *measure, Error *error)
{
    *measure = (Measure){name ? named_metric(profile, name) : profile->default_metric, false};
    if (name && measure->metric == NONE && strcmp(name, SAMPLES) == 0)
        *measure = (Measure){counted_metric(profile), true};
    if (measure->metric != NONE)
        return true;
    TextVector names = {0};
    Buffer list = {0};
    measure_list(profile, &names);
    for (size_t i = 0; i < names.count; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", names.items[i]);
    error_set(error, "it has no metric \"%s\"; give --metric one of: %s", name ? name : "", buffer_text(&list));
    buffer_release(&list);
    VECTOR_RELEASE(&names);
    return false;
}

static void sum_view(Selection *selection)
{
    selection->analyzed = selection->samples = 0;
    for (SampleId id = 0; id < selection->metric->samples.count; id++) {
        selection->analyzed += fabs(selection->weights[id]);
        selection->samples += fabs(selection->counts[id]);
    }
}

static bool filters_time(const Filter *filter)
{
    return filter->since_ns > 0 || filter->until_ns > 0;
}

/* The fraction of a stretch that lies in the time range. An instant is in or out. */
static double part_in_range(const Selection *selection, TrackId track, int64_t start_ns, int64_t end_ns)
{
    const Run *run = &selection->profile->runs.items[selection->profile->tracks.items[track].run];
    double start = (double)(start_ns - run->start_ns), end = (double)(end_ns - run->start_ns);
    double since = selection->filter.since_ns,
           until = selection->filter.until_ns > 0 ? selection->filter.until_ns : INFINITY;
    if (end == start)
        return start >= since && start < until;
    return fmax(0, fmin(end, until) - fmax(start, since)) / (end - start);
}

bool selection_covers(const Selection *selection, TrackId track, int64_t start_ns, int64_t end_ns)
{
    return selection->threads[selection->profile->tracks.items[track].thread] &&
           (!filters_time(&selection->filter) || part_in_range(selection, track, start_ns, end_ns) > 0);
}

bool selection_has_clock(const Selection *selection)
{
    bool has_clock = selection->metric->spans.count > 0;
    for (RunId run = 0; run < selection->profile->runs.count; run++)
        has_clock &= selection->profile->runs.items[run].has_clock;
    return has_clock;
}

static bool weigh_time_range(Selection *selection, Error *error)
{
    if (!selection_has_clock(selection))
        return FAIL(error, "its samples have no times, so --since and --until cannot apply; leave them out");
    memset(selection->weights, 0, selection->metric->samples.count * sizeof *selection->weights);
    memset(selection->counts, 0, selection->metric->samples.count * sizeof *selection->counts);
    for (size_t i = 0; i < selection->metric->spans.count; i++) {
        const Span *span = &selection->metric->spans.items[i];
        double part = part_in_range(selection, span->track, span->start_ns, span->end_ns);
        selection->weights[span->sample] += part * (selection->measure.by_count ? span->count : span->value);
        selection->counts[span->sample] += part * span->count;
    }
    return true;
}

/* By StackId: a function on the stack that matches, or NONE. */
static FunctionId *match_stacks(const Profile *profile, Pattern *pattern)
{
    bool *functions = memory_alloc(profile->functions.count, sizeof *functions);
    for (FunctionId id = 0; id < profile->functions.count; id++) {
        Slice file = profile_function_file(profile, id);
        functions[id] = pattern_matches(pattern, profile_function_name(profile, id)) ||
                        (file.size && pattern_matches(pattern, file));
    }
    FunctionId *stacks = stacks_under_any(profile, functions);
    memory_free(functions);
    return stacks;
}

static void drop(Selection *selection, SampleId id)
{
    selection->weights[id] = selection->counts[id] = 0;
}

static void filter_stacks(Selection *selection, Pattern *pattern, bool keep_matches)
{
    FunctionId *matches = match_stacks(selection->profile, pattern);
    for (SampleId id = 0; id < selection->metric->samples.count; id++) {
        StackId stack = selection->metric->samples.items[id].stack;
        if ((stack != NONE && matches[stack] != NONE) != keep_matches)
            drop(selection, id);
    }
    memory_free(matches);
}

static void filter_threads(Selection *selection)
{
    const Profile *profile = selection->profile;
    for (ThreadId id = 0; id < profile->threads.count; id++) {
        Thread thread = profile->threads.items[id];
        selection->threads[id] =
            pattern_matches(selection->filter.thread, profile_string(profile, thread.name)) ||
            (thread.process && pattern_matches(selection->filter.thread, profile_string(profile, thread.process)));
    }
    for (SampleId id = 0; id < selection->metric->samples.count; id++)
        if (!selection->threads[selection->metric->samples.items[id].thread])
            drop(selection, id);
}

static bool keeps_something(Selection *selection, const char *complaint, Error *error)
{
    sum_view(selection);
    return selection->analyzed > 0 || FAIL(error, "%s", complaint);
}

static bool apply_filter(Selection *selection, Error *error)
{
    const Filter *filter = &selection->filter;
    if (filters_time(filter) &&
        (!weigh_time_range(selection, error) ||
         !keeps_something(selection, "no sample lies between --since and --until; widen the range", error)))
        return false;
    if (filter->thread) {
        filter_threads(selection);
        if (!keeps_something(selection, "--thread matches no thread that has samples; loosen the pattern", error))
            return false;
    }
    if (filter->focus) {
        filter_stacks(selection, filter->focus, true);
        if (!keeps_something(selection, "--focus matches no function; \"flamelint top\" lists their names", error))
            return false;
    }
    if (filter->ignore)
        filter_stacks(selection, filter->ignore, false);
    return !filter->ignore || keeps_something(selection, "--ignore drops every sample; narrow the pattern", error);
}

bool selection_init(Selection *selection, const Profile *profile, Measure measure, const Filter *filter, Error *error)
{
    const Metric *metric = &profile->metrics.items[measure.metric];
    *selection = (Selection){.profile = profile,
                             .metric = metric,
                             .measure = measure,
                             .filter = *filter,
                             .weights = memory_alloc(metric->samples.count, sizeof(double)),
                             .counts = memory_alloc(metric->samples.count, sizeof(double)),
                             .threads = memory_alloc(profile->threads.count, sizeof(bool))};
    memset(selection->threads, true, profile->threads.count);
    for (SampleId id = 0; id < metric->samples.count; id++) {
        const Sample *sample = &metric->samples.items[id];
        selection->weights[id] = measure.by_count ? sample->count : sample->value;
        selection->counts[id] = sample->count;
    }
    if (!keeps_something(selection, "this metric is zero in every sample; choose another with --metric", error))
        return false;
    selection->whole = selection->analyzed;
    return apply_filter(selection, error);
}

static void *copy_of(const void *items, size_t count, size_t size)
{
    return memcpy(memory_alloc(count, size), items, count * size);
}

void selection_init_copy(Selection *selection, const Selection *other)
{
    *selection = *other;
    selection->weights = copy_of(other->weights, other->metric->samples.count, sizeof(double));
    selection->counts = copy_of(other->counts, other->metric->samples.count, sizeof(double));
    selection->threads = copy_of(other->threads, other->profile->threads.count, sizeof(bool));
}

void selection_release(Selection *selection)
{
    memory_free(selection->weights);
    memory_free(selection->counts);
    memory_free(selection->threads);
    *selection = (Selection){0};
}

double selection_set_aside(Selection *selection, const bool *flagged)
{
    double weight = 0;
    for (SampleId id = 0; id < selection->metric->samples.count; id++) {
        if (flagged[id]) {
            weight += fabs(selection->weights[id]);
            drop(selection, id);
        }
    }
    sum_view(selection);
    return weight;
}

const char *selection_metric_name(const Selection *selection)
{
    return selection->measure.by_count ? SAMPLES : profile_string(selection->profile, selection->metric->name).data;
}

Unit selection_unit(const Selection *selection)
{
    return selection->measure.by_count ? UNIT_COUNT : selection->metric->type.unit;
}

double selection_share(const Selection *selection, double weight)
{
    return selection->analyzed > 0 ? weight / selection->analyzed : 0;
}

double selection_margin(const Selection *selection, double share)
{
    if (selection->metric->type.counts == COUNTS_UNKNOWN || selection->samples < 1)
        return 0;
    double p = fmin(fabs(share), 1);
    return 2 * sqrt(p * (1 - p) / selection->samples);
}

Cost *selection_stack_costs(const Selection *selection)
{
    size_t count = profile_stack_count(selection->profile);
    Cost *costs = memory_zeroed(count, sizeof *costs);
    for (SampleId id = 0; id < selection->metric->samples.count; id++)
        if (selection->metric->samples.items[id].stack != NONE)
            costs[selection->metric->samples.items[id].stack].self += selection->weights[id];
    for (StackId stack = (StackId)count; stack-- > 0;) {
        StackId caller = profile_caller(selection->profile, stack);
        costs[stack].total += costs[stack].self;
        if (caller != NONE)
            costs[caller].total += costs[stack].total;
    }
    return costs;
}

/* The file's exact totals describe the whole profile, and nothing narrower. */
static size_t count_corrections(const Selection *selection)
{
    return selection->analyzed == selection->whole ? selection->metric->corrections.count : 0;
}

static double correction_weight(const Selection *selection, const TotalCorrection *correction)
{
    return selection->measure.by_count ? correction->count : correction->value;
}

Cost *selection_function_costs(const Selection *selection, const Cost *stack_costs)
{
    const Profile *profile = selection->profile;
    Cost *costs = memory_zeroed(profile->functions.count, sizeof *costs);
    uint32_t *counted_until = memory_zeroed(profile->functions.count, sizeof *counted_until);
    TrieVisit *visits = trie_depth_first(&profile->stacks);
    for (uint32_t at = 0; at < profile_stack_count(profile); at++) {
        FunctionId function = profile_function_at(profile, visits[at].node);
        costs[function].self += stack_costs[visits[at].node].self;
        if (trie_visit_is_outermost(visits[at], at, &counted_until[function]))
            costs[function].total += stack_costs[visits[at].node].total;
    }
    for (size_t i = 0; i < count_corrections(selection); i++) {
        const TotalCorrection *correction = &selection->metric->corrections.items[i];
        costs[correction->function].total += correction_weight(selection, correction);
    }
    memory_free(visits);
    memory_free(counted_until);
    return costs;
}

void selection_totals_of_few(const Selection *selection, const FunctionId *functions, size_t count, double *totals)
{
    if (count == 0)
        return;
    /* A set of the functions is a byte, with a bit for each. */
    const Profile *profile = selection->profile;
    uint8_t *bits = memory_zeroed(profile->functions.count, sizeof *bits);
    uint8_t *sets = memory_alloc(profile_stack_count(profile), sizeof *sets);
    double weights[1 << FEW_FUNCTIONS] = {0};
    for (size_t i = 0; i < count; i++)
        bits[functions[i]] |= (uint8_t)(1U << i);
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
        profile_look_ahead(profile, stack, sets, sizeof *sets);
        StackId caller = profile_caller(profile, stack);
        sets[stack] = bits[profile_function_at(profile, stack)] | (caller == NONE ? 0 : sets[caller]);
    }
    for (SampleId id = 0; id < selection->metric->samples.count; id++)
        if (selection->metric->samples.items[id].stack != NONE)
            weights[sets[selection->metric->samples.items[id].stack]] += selection->weights[id];
    for (size_t i = 0; i < count_corrections(selection); i++) {
        const TotalCorrection *correction = &selection->metric->corrections.items[i];
        weights[bits[correction->function]] += correction_weight(selection, correction);
    }
    for (size_t i = 0; i < count; i++) {
        totals[i] = 0;
        for (size_t set = 0; set < COUNT_OF(weights); set++)
            totals[i] += set >> i & 1 ? weights[set] : 0;
    }
    memory_free(sets);
    memory_free(bits);
}
