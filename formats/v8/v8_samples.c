/* The samples of a V8 CPU profile: how long each lasted, and on which line. */
#include <math.h>

#include "formats/common/spacing.h"
#include "formats/reader.h"
#include "formats/v8/v8_tree.h"
#include "model/finish.h"

/* V8's default, for a profile too short to show its own. */
static const double DEFAULT_INTERVAL_US = 1000;

/* Where idle time has no samples, a gap of this many intervals is taken for idleness rather than a late sample. */
static const double IDLE_GAP_INTERVALS = 20;

static const MetricType WALL = {.unit = UNIT_NANOSECONDS, .kind = KIND_WALL, .counts = COUNTS_EXACT};

/* A look at a node mostly waits for memory, so it is asked for this many samples ahead. */
enum { LOOK_AHEAD = 16 };

/* How far a node's samples have been dealt out to its lines. */
typedef struct {
    uint32_t line; /* in V8Tree.lines */
    uint32_t ticks_left;
    SampleId sample;
} Deal;

/* The file says how many samples fell on each line, but not which. They are dealt out in turn, which leaves every
 * function's cost and the order of calls as they were. */
static StackId deal_next_line(const V8Tree *tree, const V8Node *node, Deal *deal, Profile *profile)
{
    if (node->first_line == node->end_line || tree->functions.items[node->function].frame == NONE) {
        deal->ticks_left = UINT32_MAX;
        return node->stack;
    }
    deal->line = deal->line > node->first_line && deal->line < node->end_line ? deal->line : node->first_line;
    V8Line line = tree->lines.items[deal->line++];
    deal->ticks_left = line.ticks;
    FrameId frame = profile_add_frame(profile, profile_function_at(profile, node->stack), line.line, false);
    return profile_add_stack(profile, profile_caller(profile, node->stack), frame);
}

static StringId find_name(const Profile *profile, const char *name)
{
    return string_table_find(&profile->strings, slice_of(name));
}

static uint8_t state_of(const V8Tree *tree, const V8Node *node, StringId idle)
{
    return tree->functions.items[node->function].name == idle ? STATE_IDLE : STATE_RUNNING;
}

/* V8 samples whatever the thread does. Bun samples only while JavaScript runs, and has neither of these nodes. */
static bool samples_idle_time(const Profile *profile)
{
    return find_name(profile, "(idle)") != NONE || find_name(profile, "(program)") != NONE;
}

static double usual_interval_us(const V8Tree *tree)
{
    Spacing spacing = {0};
    for (size_t i = 1; i < tree->deltas_us.count; i++)
        spacing_add(&spacing, tree->deltas_us.items[i]);
    return spacing_median(&spacing, DEFAULT_INTERVAL_US);
}

/* The profile's sample for each of the file's, which the caller frees. Counts those that name no node. */
static SampleId *find_samples(const V8Tree *tree, MetricId metric, ThreadId thread, Profile *profile, size_t *unknown)
{
    StringId idle = find_name(profile, "(idle)");
    Deal *deals = memory_zeroed(tree->nodes.count, sizeof *deals);
    /* First each sample's row of `nodes`. */
    uint32_t *ids = memory_alloc(tree->samples.count, sizeof *ids);
    for (size_t i = 0; i < tree->samples.count; i++) {
        const V8Node *node = v8_tree_find(tree, tree->samples.items[i]);
        ids[i] = node ? (uint32_t)(node - tree->nodes.items) : NONE;
    }
    for (size_t i = 0; i < tree->samples.count; i++) {
        if (i + LOOK_AHEAD < tree->samples.count && ids[i + LOOK_AHEAD] != NONE) {
            memory_prefetch(&deals[ids[i + LOOK_AHEAD]]);
            memory_prefetch(&tree->nodes.items[ids[i + LOOK_AHEAD]]);
        }
        if (ids[i] == NONE) {
            ids[i] = profile_find_sample(profile, metric, (Sample){.thread = thread, .stack = NONE});
            ++*unknown;
            continue;
        }
        Deal *deal = &deals[ids[i]];
        if (deal->ticks_left == 0) {
            const V8Node *node = &tree->nodes.items[ids[i]];
            Sample sample = {.thread = thread, .state = state_of(tree, node, idle)};
            sample.stack = deal_next_line(tree, node, deal, profile);
            deal->sample = profile_find_sample(profile, metric, sample);
        }
        deal->ticks_left--;
        ids[i] = deal->sample;
    }
    memory_free(deals);
    return ids;
}

/* A sample stands for the time since the one before: a signal that comes late finds the thread where it was held up. */
static size_t add_timed(const V8Tree *tree, ThreadId thread, Profile *profile)
{
    MetricId metric = profile_add_metric(profile, slice_of("wall"), WALL);
    TrackId track = profile_add_track(profile, thread);
    bool has_gaps = !samples_idle_time(profile);
    double interval_us = usual_interval_us(tree), now_us = tree->start_us;
    size_t unknown = 0;
    SampleId *samples = find_samples(tree, metric, thread, profile, &unknown);
    profile_expect_spans(profile, metric, tree->samples.count);
    int64_t end_ns = 0;
    for (size_t i = 0; i < tree->samples.count; i++) {
        now_us += tree->deltas_us.items[i];
        int64_t start_ns = end_ns, now_ns = time_from_ns(now_us * 1e3);
        /* The first delta is mostly the profiler starting up. */
        if (i == 0 || (has_gaps && (double)(now_ns - start_ns) > IDLE_GAP_INTERVALS * interval_us * 1e3))
            start_ns = time_from_ns((now_us - interval_us) * 1e3);
        /* After a negative delta, time stands still until it has caught up. */
        end_ns = now_ns > start_ns ? now_ns : start_ns;
        profile_add_to_sample(profile, metric, samples[i], (double)(end_ns - start_ns), 1, track, start_ns, end_ns);
    }
    memory_free(samples);
    return unknown;
}

/* Vernier merges equal consecutive samples into a run, which it stamps at its start, and drops their number. */
static size_t add_runs(const V8Tree *tree, ThreadId thread, Profile *profile)
{
    MetricType type = WALL;
    type.counts = COUNTS_UNKNOWN;
    MetricId metric = profile_add_metric(profile, slice_of("wall"), type);
    TrackId track = profile_add_track(profile, thread);
    size_t unknown = 0;
    double now_us = 0;
    for (size_t i = 0; i < tree->samples.count; i++) {
        bool is_last = i + 1 == tree->samples.count;
        double length_us = fmax(0, is_last ? tree->end_us - tree->start_us - now_us : tree->deltas_us.items[i + 1]);
        const V8Node *node = v8_tree_find(tree, tree->samples.items[i]);
        Sample sample = {.stack = node ? node->stack : NONE, .value = length_us * 1e3};
        profile_add_timed_sample(profile, metric, sample, track, time_from_ns(now_us * 1e3),
                                 time_from_ns((now_us + length_us) * 1e3));
        now_us += length_us;
        unknown += !node;
    }
    return unknown;
}

/* Without times, each node's hits share the length of the recording evenly. */
static void add_hits(const V8Tree *tree, ThreadId thread, Profile *profile)
{
    double hits = 0;
    for (size_t i = 0; i < tree->nodes.count; i++)
        hits += tree->nodes.items[i].self;
    bool has_length = tree->end_us > tree->start_us && hits > 0;
    double hit_value = has_length ? (tree->end_us - tree->start_us) * 1e3 / hits : 1;
    MetricType type = WALL;
    type.unit = has_length ? UNIT_NANOSECONDS : UNIT_COUNT;
    MetricId metric = profile_add_metric(profile, slice_of(has_length ? "wall" : "samples"), type);
    StringId idle = find_name(profile, "(idle)");
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const V8Node *node = &tree->nodes.items[i];
        Sample sample = {.thread = thread,
                         .stack = node->stack,
                         .state = state_of(tree, node, idle),
                         .value = node->self * hit_value,
                         .count = node->self};
        if (node->self != 0)
            profile_add_sample(profile, metric, sample);
    }
}

size_t v8_tree_add_samples(V8Tree *tree, ThreadId thread, Stream *stream, Profile *profile)
{
    if (tree->deltas_us.count > 0 && tree->deltas_us.count != tree->samples.count) {
        reader_refuse_damaged(stream, "it has %zu samples but %zu times", tree->samples.count, tree->deltas_us.count);
        return 0;
    }
    if (tree->deltas_us.count > 0)
        return tree->is_vernier ? add_runs(tree, thread, profile) : add_timed(tree, thread, profile);
    size_t unknown = 0;
    for (size_t i = 0; i < tree->nodes.count && tree->samples.count > 0; i++)
        tree->nodes.items[i].self = 0;
    for (size_t i = 0; i < tree->samples.count; i++) {
        V8Node *node = v8_tree_find(tree, tree->samples.items[i]);
        if (node)
            node->self++;
        unknown += !node;
    }
    add_hits(tree, thread, profile);
    return unknown;
}
