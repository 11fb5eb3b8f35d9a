#include "model/merge.h"

/* Where each row of `from` went in `into`. */
typedef struct {
    Profile *into;
    const Profile *from;
    FunctionId *functions;
    StackId *stacks;
    ThreadId *threads;
    TrackId first_track;
} Merge;

static const Metric *default_metric(const Profile *profile)
{
    return &profile->metrics.items[profile->default_metric];
}

bool profile_can_merge(const Profile *a, const Profile *b)
{
    MetricType x = default_metric(a)->type, y = default_metric(b)->type;
    if (x.unit != y.unit)
        return false;
    /* A count may be of anything: samples, cycles, objects. */
    if ((x.unit == UNIT_COUNT || x.kind == KIND_OTHER) &&
        !slice_equal(profile_string(a, default_metric(a)->name), profile_string(b, default_metric(b)->name)))
        return false;
    return x.kind == y.kind ||
           ((x.kind_guessed || y.kind_guessed) && metric_kind_is_time(x.kind) && metric_kind_is_time(y.kind));
}

static StringId move_string(const Merge *merge, StringId id)
{
    return profile_add_string(merge->into, profile_string(merge->from, id));
}

static StackId move_stack(const Merge *merge, StackId stack)
{
    return stack == NONE ? NONE : merge->stacks[stack];
}

static void merge_stacks(Merge *merge)
{
    const Profile *from = merge->from;
    for (FunctionId id = 0; id < from->functions.count; id++) {
        const Function *function = &from->functions.items[id];
        FunctionText text = {.name = profile_string(from, function->name),
                             .file = profile_string(from, function->file),
                             .module = profile_string(from, function->module),
                             .line = function->line,
                             .column = function->column,
                             .flags = function->flags};
        merge->functions[id] = profile_add_function(merge->into, &text);
    }
    FrameId *frames = memory_alloc(from->frames.count, sizeof *frames);
    for (FrameId id = 0; id < from->frames.count; id++) {
        const Frame *frame = &from->frames.items[id];
        frames[id] = profile_add_frame(merge->into, merge->functions[frame->function], frame->line, frame->inlined);
    }
    for (StackId id = 0; id < profile_stack_count(from); id++) {
        const TrieNode *node = &from->stacks.nodes.items[id];
        merge->stacks[id] = profile_add_stack(merge->into, move_stack(merge, node->parent), frames[node->label]);
    }
    memory_free(frames);
}

static void merge_runs(Merge *merge)
{
    const Profile *from = merge->from;
    Profile *into = merge->into;
    for (ThreadId id = 0; id < from->threads.count; id++) {
        Thread thread = from->threads.items[id];
        merge->threads[id] =
            profile_add_thread(into, profile_string(from, thread.name), profile_string(from, thread.process));
    }
    for (TrackId id = 0; id < from->tracks.count; id++) {
        Track track = from->tracks.items[id];
        VECTOR_PUSH(&into->tracks, (Track){(RunId)into->runs.count + track.run, merge->threads[track.thread]});
    }
    for (RunId id = 0; id < from->runs.count; id++) {
        Run run = from->runs.items[id];
        run.file = move_string(merge, run.file);
        VECTOR_PUSH(&into->runs, run);
    }
}

static void merge_type(MetricType *into, MetricType from)
{
    if (into->kind_guessed && !from.kind_guessed) {
        into->kind = from.kind;
        into->kind_guessed = false;
    }
    into->is_signed |= from.is_signed;
    if (from.counts < into->counts)
        into->counts = from.counts;
}

static void merge_metric(const Merge *merge, const Metric *from, bool keep_timeline)
{
    MetricId id = from == default_metric(merge->from)
                      ? merge->into->default_metric
                      : profile_add_metric(merge->into, profile_string(merge->from, from->name), from->type);
    Metric *into = &merge->into->metrics.items[id];
    merge_type(&into->type, from->type);

    SampleId *samples = memory_alloc(from->samples.count, sizeof *samples);
    for (size_t i = 0; i < from->samples.count; i++) {
        Sample sample = from->samples.items[i];
        sample.thread = merge->threads[sample.thread];
        sample.stack = move_stack(merge, sample.stack);
        samples[i] = profile_add_sample(merge->into, id, sample);
    }
    for (size_t i = 0; keep_timeline && i < from->spans.count; i++) {
        Span span = from->spans.items[i];
        span.sample = samples[span.sample];
        span.track += merge->first_track;
        VECTOR_PUSH(&into->spans, span);
    }
    for (size_t i = 0; i < from->corrections.count; i++) {
        TotalCorrection correction = from->corrections.items[i];
        correction.function = merge->functions[correction.function];
        VECTOR_PUSH(&into->corrections, correction);
    }
    memory_free(samples);
}

static void merge_markers(const Merge *merge)
{
    const Profile *from = merge->from;
    Profile *into = merge->into;
    for (size_t i = 0; i < from->markers.count; i++) {
        Marker marker = from->markers.items[i];
        marker.track += merge->first_track;
        marker.name = move_string(merge, marker.name);
        marker.stack = move_stack(merge, marker.stack);
        marker.first_field += (uint32_t)into->marker_fields.count;
        VECTOR_PUSH(&into->markers, marker);
    }
    for (size_t i = 0; i < from->marker_fields.count; i++) {
        MarkerField field = from->marker_fields.items[i];
        field.key = move_string(merge, field.key);
        field.value = move_string(merge, field.value);
        VECTOR_PUSH(&into->marker_fields, field);
    }
}

void profile_merge(Profile *into, const Profile *from)
{
    Merge merge = {.into = into,
                   .from = from,
                   .functions = memory_alloc(from->functions.count, sizeof(FunctionId)),
                   .stacks = memory_alloc(profile_stack_count(from), sizeof(StackId)),
                   .threads = memory_alloc(from->threads.count, sizeof(ThreadId)),
                   .first_track = (TrackId)into->tracks.count};
    merge_stacks(&merge);
    merge_runs(&merge);
    bool keep_timeline = profile_extend_timeline(into, from->timeline_size);
    for (size_t i = 0; i < from->metrics.count; i++)
        merge_metric(&merge, &from->metrics.items[i], keep_timeline);
    if (keep_timeline)
        merge_markers(&merge);
    for (size_t i = 0; i < from->warnings.count; i++) {
        const Warning *warning = &from->warnings.items[i];
        profile_warn(into, warning->code, warning->count, profile_string(from, warning->message).data);
    }
    memory_free(merge.functions);
    memory_free(merge.stacks);
    memory_free(merge.threads);
}
