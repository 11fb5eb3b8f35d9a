#include "model/call_tree.h"

#include <math.h>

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

static void sum_view(CallTree *tree)
{
    tree->analyzed = tree->samples = 0;
    for (SampleId id = 0; id < tree->metric->samples.count; id++) {
        tree->analyzed += fabs(tree->weights[id]);
        tree->samples += fabs(tree->counts[id]);
    }
}

static bool filters_time(const Filter *filter)
{
    return filter->since_ns > 0 || filter->until_ns > 0;
}

/* The fraction of a stretch that lies in the time range. An instant is in or out. */
static double part_in_range(const CallTree *tree, TrackId track, int64_t start_ns, int64_t end_ns)
{
    const Run *run = &tree->profile->runs.items[tree->profile->tracks.items[track].run];
    double start = (double)(start_ns - run->start_ns), end = (double)(end_ns - run->start_ns);
    double since = tree->filter.since_ns, until = tree->filter.until_ns > 0 ? tree->filter.until_ns : INFINITY;
    if (end == start)
        return start >= since && start < until;
    return fmax(0, fmin(end, until) - fmax(start, since)) / (end - start);
}

bool call_tree_covers(const CallTree *tree, TrackId track, int64_t start_ns, int64_t end_ns)
{
    return tree->threads[tree->profile->tracks.items[track].thread] &&
           (!filters_time(&tree->filter) || part_in_range(tree, track, start_ns, end_ns) > 0);
}

static bool weigh_time_range(CallTree *tree, Error *error)
{
    bool has_clock = tree->metric->spans.count > 0;
    for (RunId run = 0; run < tree->profile->runs.count; run++)
        has_clock &= tree->profile->runs.items[run].has_clock;
    if (!has_clock)
        return FAIL(error, "its samples have no times, so --since and --until cannot apply; leave them out");
    memset(tree->weights, 0, tree->metric->samples.count * sizeof *tree->weights);
    memset(tree->counts, 0, tree->metric->samples.count * sizeof *tree->counts);
    for (size_t i = 0; i < tree->metric->spans.count; i++) {
        const Span *span = &tree->metric->spans.items[i];
        double part = part_in_range(tree, span->track, span->start_ns, span->end_ns);
        tree->weights[span->sample] += part * (tree->measure.by_count ? span->count : span->value);
        tree->counts[span->sample] += part * span->count;
    }
    return true;
}

/* By StackId: whether any function on the stack matches. */
static bool *match_stacks(const Profile *profile, Pattern *pattern)
{
    bool *functions = memory_alloc(profile->functions.count, sizeof *functions);
    for (FunctionId id = 0; id < profile->functions.count; id++) {
        Slice file = profile_function_file(profile, id);
        functions[id] = pattern_matches(pattern, profile_function_name(profile, id)) ||
                        (file.size && pattern_matches(pattern, file));
    }
    bool *stacks = memory_alloc(profile_stack_count(profile), sizeof *stacks);
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
        StackId caller = profile_caller(profile, stack);
        stacks[stack] = functions[profile_function_at(profile, stack)] || (caller != NONE && stacks[caller]);
    }
    memory_free(functions);
    return stacks;
}

static void drop(CallTree *tree, SampleId id)
{
    tree->weights[id] = tree->counts[id] = 0;
}

static void filter_stacks(CallTree *tree, Pattern *pattern, bool keep_matches)
{
    bool *matches = match_stacks(tree->profile, pattern);
    for (SampleId id = 0; id < tree->metric->samples.count; id++) {
        StackId stack = tree->metric->samples.items[id].stack;
        if ((stack != NONE && matches[stack]) != keep_matches)
            drop(tree, id);
    }
    memory_free(matches);
}

static void filter_threads(CallTree *tree)
{
    const Profile *profile = tree->profile;
    for (ThreadId id = 0; id < profile->threads.count; id++) {
        Thread thread = profile->threads.items[id];
        tree->threads[id] =
            pattern_matches(tree->filter.thread, profile_string(profile, thread.name)) ||
            (thread.process && pattern_matches(tree->filter.thread, profile_string(profile, thread.process)));
    }
    for (SampleId id = 0; id < tree->metric->samples.count; id++)
        if (!tree->threads[tree->metric->samples.items[id].thread])
            drop(tree, id);
}

static bool keeps_something(CallTree *tree, const char *complaint, Error *error)
{
    sum_view(tree);
    return tree->analyzed > 0 || FAIL(error, "%s", complaint);
}

static bool apply_filter(CallTree *tree, Error *error)
{
    const Filter *filter = &tree->filter;
    if (filters_time(filter) &&
        (!weigh_time_range(tree, error) ||
         !keeps_something(tree, "no sample lies between --since and --until; widen the range", error)))
        return false;
    if (filter->thread) {
        filter_threads(tree);
        if (!keeps_something(tree, "--thread matches no thread that has samples; loosen the pattern", error))
            return false;
    }
    if (filter->focus) {
        filter_stacks(tree, filter->focus, true);
        if (!keeps_something(tree, "--focus matches no function; \"flamelint top\" lists their names", error))
            return false;
    }
    if (filter->ignore)
        filter_stacks(tree, filter->ignore, false);
    return !filter->ignore || keeps_something(tree, "--ignore drops every sample; narrow the pattern", error);
}

bool call_tree_init(CallTree *tree, const Profile *profile, Measure measure, const Filter *filter, Error *error)
{
    const Metric *metric = &profile->metrics.items[measure.metric];
    *tree = (CallTree){.profile = profile,
                       .metric = metric,
                       .measure = measure,
                       .filter = *filter,
                       .weights = memory_alloc(metric->samples.count, sizeof(double)),
                       .counts = memory_alloc(metric->samples.count, sizeof(double)),
                       .threads = memory_alloc(profile->threads.count, sizeof(bool))};
    memset(tree->threads, true, profile->threads.count);
    for (SampleId id = 0; id < metric->samples.count; id++) {
        const Sample *sample = &metric->samples.items[id];
        tree->weights[id] = measure.by_count ? sample->count : sample->value;
        tree->counts[id] = sample->count;
    }
    if (!keeps_something(tree, "this metric is zero in every sample; choose another with --metric", error))
        return false;
    tree->whole = tree->analyzed;
    return apply_filter(tree, error);
}

void call_tree_release(CallTree *tree)
{
    memory_free(tree->weights);
    memory_free(tree->counts);
    memory_free(tree->threads);
    *tree = (CallTree){0};
}

double call_tree_set_aside(CallTree *tree, const bool *flagged)
{
    double weight = 0;
    for (SampleId id = 0; id < tree->metric->samples.count; id++) {
        if (flagged[id]) {
            weight += fabs(tree->weights[id]);
            drop(tree, id);
        }
    }
    sum_view(tree);
    return weight;
}

const char *call_tree_metric_name(const CallTree *tree)
{
    return tree->measure.by_count ? SAMPLES : profile_string(tree->profile, tree->metric->name).data;
}

Unit call_tree_unit(const CallTree *tree)
{
    return tree->measure.by_count ? UNIT_COUNT : tree->metric->type.unit;
}

double call_tree_share(const CallTree *tree, double weight)
{
    return tree->analyzed > 0 ? weight / tree->analyzed : 0;
}

double call_tree_margin(const CallTree *tree, double share)
{
    if (tree->metric->type.counts == COUNTS_UNKNOWN || tree->samples < 1)
        return 0;
    double p = fmin(fabs(share), 1);
    return 2 * sqrt(p * (1 - p) / tree->samples);
}

Cost *call_tree_stack_costs(const CallTree *tree)
{
    size_t count = profile_stack_count(tree->profile);
    Cost *costs = memory_zeroed(count, sizeof *costs);
    for (SampleId id = 0; id < tree->metric->samples.count; id++)
        if (tree->metric->samples.items[id].stack != NONE)
            costs[tree->metric->samples.items[id].stack].self += tree->weights[id];
    for (StackId stack = (StackId)count; stack-- > 0;) {
        StackId caller = profile_caller(tree->profile, stack);
        costs[stack].total += costs[stack].self;
        if (caller != NONE)
            costs[caller].total += costs[stack].total;
    }
    return costs;
}

Cost *call_tree_function_costs(const CallTree *tree, const Cost *stack_costs)
{
    const Profile *profile = tree->profile;
    Cost *costs = memory_zeroed(profile->functions.count, sizeof *costs);
    /* A call is recursive when it lies within the subtree of the function's last outermost call. */
    uint32_t *open_until = memory_zeroed(profile->functions.count, sizeof *open_until);
    TrieVisit *visits = trie_depth_first(&profile->stacks);
    for (uint32_t at = 0; at < profile_stack_count(profile); at++) {
        FunctionId function = profile_function_at(profile, visits[at].node);
        costs[function].self += stack_costs[visits[at].node].self;
        if (at >= open_until[function]) {
            costs[function].total += stack_costs[visits[at].node].total;
            open_until[function] = visits[at].end;
        }
    }
    /* The file's exact totals describe the whole profile, and nothing narrower. */
    for (size_t i = 0; tree->analyzed == tree->whole && i < tree->metric->corrections.count; i++) {
        const TotalCorrection *correction = &tree->metric->corrections.items[i];
        costs[correction->function].total += tree->measure.by_count ? correction->count : correction->value;
    }
    memory_free(visits);
    memory_free(open_until);
    return costs;
}
