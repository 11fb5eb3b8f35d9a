#include "model/profile.h"

#include <math.h>

/* No real weight comes near this, and sums of such weights stay finite. */
static const double LARGEST_WEIGHT = 1e30;
/* Less counts as nothing, so that the ratio of two weights stays finite too. */
static const double SMALLEST_WEIGHT = 1e-30;

void profile_init(Profile *profile)
{
    *profile = (Profile){0};
    profile_add_string(profile, slice_of(""));
}

void profile_release(Profile *profile)
{
    for (size_t i = 0; i < profile->metrics.count; i++) {
        Metric *metric = &profile->metrics.items[i];
        VECTOR_RELEASE(&metric->samples);
        VECTOR_RELEASE(&metric->spans);
        VECTOR_RELEASE(&metric->corrections);
        dense_index_release(&metric->sample_index);
    }
    string_table_release(&profile->strings);
    VECTOR_RELEASE(&profile->runs);
    VECTOR_RELEASE(&profile->functions);
    VECTOR_RELEASE(&profile->frames);
    trie_release(&profile->stacks);
    VECTOR_RELEASE(&profile->threads);
    VECTOR_RELEASE(&profile->metrics);
    VECTOR_RELEASE(&profile->tracks);
    VECTOR_RELEASE(&profile->markers);
    VECTOR_RELEASE(&profile->marker_fields);
    VECTOR_RELEASE(&profile->calls);
    VECTOR_RELEASE(&profile->lock_uses);
    VECTOR_RELEASE(&profile->task_groups);
    hash_index_release(&profile->call_index);
    VECTOR_RELEASE(&profile->warnings);
    dense_index_release(&profile->function_index);
    dense_index_release(&profile->frame_index);
    hash_index_release(&profile->thread_index);
}

StringId profile_add_string(Profile *profile, Slice text)
{
    return string_table_add(&profile->strings, text);
}

static bool same_function(const Function *a, const Function *b)
{
    return a->name == b->name && a->file == b->file && a->module == b->module && a->flags == b->flags &&
           a->column == b->column && (a->column == 0 || a->line == b->line);
}

FunctionId profile_add_function(Profile *profile, const FunctionText *text)
{
    Function function = {.line = text->line, .column = text->column, .flags = text->flags};
    function.name = profile_add_string(profile, text->name);
    function.file = text->file.size ? profile_add_string(profile, text->file) : NO_STRING;
    function.module = text->module.size ? profile_add_string(profile, text->module) : NO_STRING;
    uint32_t position = function.column ? hash_integer(id_pair(function.line, function.column)) : 0;
    uint32_t hash =
        hash_integer(id_pair(function.name, hash_integer(id_pair(function.file, function.module)))) ^ position;

    DenseProbe probe = dense_index_probe(&profile->function_index, function.name, hash);
    for (FunctionId id; (id = dense_index_next(&profile->function_index, &probe)) != NONE;) {
        Function *known = &profile->functions.items[id];
        if (!same_function(known, &function))
            continue;
        /* A block may share its method's name; the method starts first. */
        if (function.line && (!known->line || function.line < known->line))
            known->line = function.line;
        return id;
    }
    dense_index_add(&profile->function_index, function.name, hash, (FunctionId)profile->functions.count);
    VECTOR_PUSH(&profile->functions, function);
    return (FunctionId)profile->functions.count - 1;
}

static uint32_t hash_frame(FunctionId function, uint32_t line)
{
    return hash_integer(id_pair(function, line));
}

FrameId profile_add_frame(Profile *profile, FunctionId function, uint32_t line, bool inlined)
{
    uint32_t hash = hash_frame(function, line);
    DenseProbe probe = dense_index_probe(&profile->frame_index, function, hash);
    for (FrameId id; (id = dense_index_next(&profile->frame_index, &probe)) != NONE;) {
        const Frame *known = &profile->frames.items[id];
        if (known->function == function && known->line == line && known->inlined == inlined)
            return id;
    }
    dense_index_add(&profile->frame_index, function, hash, (FrameId)profile->frames.count);
    VECTOR_PUSH(&profile->frames, (Frame){function, line, inlined});
    return (FrameId)profile->frames.count - 1;
}

void profile_expect_frame(const Profile *profile, FunctionId function, uint32_t line)
{
    DenseProbe probe = dense_index_probe(&profile->frame_index, function, 0);
    if (probe.first != NONE)
        memory_prefetch(&profile->frames.items[probe.first]);
    hash_index_prefetch(&profile->frame_index.later, hash_frame(function, line));
}

ThreadId profile_add_thread(Profile *profile, Slice name, Slice process)
{
    Thread thread;
    thread.name = profile_add_string(profile, name);
    thread.process = profile_add_string(profile, process);
    uint32_t hash = hash_integer(id_pair(thread.name, thread.process));
    HashProbe probe = hash_index_probe(&profile->thread_index, hash);
    for (ThreadId id; (id = hash_index_next(&profile->thread_index, &probe)) != NONE;)
        if (profile->threads.items[id].name == thread.name && profile->threads.items[id].process == thread.process)
            return id;
    hash_index_add(&profile->thread_index, hash, (ThreadId)profile->threads.count);
    VECTOR_PUSH(&profile->threads, thread);
    return (ThreadId)profile->threads.count - 1;
}

MetricId profile_add_metric(Profile *profile, Slice name, MetricType type)
{
    Metric metric = {.name = profile_add_string(profile, name), .type = type};
    for (MetricId id = 0; id < profile->metrics.count; id++) {
        const Metric *known = &profile->metrics.items[id];
        if (known->name == metric.name && known->type.unit == type.unit && known->type.kind == type.kind)
            return id;
    }
    VECTOR_PUSH(&profile->metrics, metric);
    return (MetricId)profile->metrics.count - 1;
}

static bool is_legal_weight(double weight, bool is_signed)
{
    return weight <= LARGEST_WEIGHT && weight >= (is_signed ? -LARGEST_WEIGHT : 0);
}

SampleId profile_find_sample(Profile *profile, MetricId metric, Sample sample)
{
    Metric *into = &profile->metrics.items[metric];
    uint32_t key = sample.stack == NONE ? 0 : sample.stack, hash = hash_integer(id_pair(sample.thread, sample.stack));
    DenseProbe probe = dense_index_probe(&into->sample_index, key, hash);
    for (SampleId id; (id = dense_index_next(&into->sample_index, &probe)) != NONE;) {
        const Sample *known = &into->samples.items[id];
        if (known->stack == sample.stack && known->thread == sample.thread && known->state == sample.state &&
            known->truncated == sample.truncated)
            return id;
    }
    sample.value = sample.count = 0;
    dense_index_add(&into->sample_index, key, hash, (SampleId)into->samples.count);
    VECTOR_PUSH(&into->samples, sample);
    return (SampleId)into->samples.count - 1;
}

/* False if the weights make no sense. A value too small to count becomes 0. */
static inline bool add_weights(Profile *profile, Metric *metric, SampleId id, double *value, double count)
{
    profile->weights++;
    if (!is_legal_weight(*value, metric->type.is_signed) || !is_legal_weight(count, metric->type.is_signed)) {
        profile->bad_weights++;
        return false;
    }
    if (fabs(*value) < SMALLEST_WEIGHT)
        *value = 0;
    metric->samples.items[id].value += *value;
    metric->samples.items[id].count += count;
    return true;
}

SampleId profile_add_sample(Profile *profile, MetricId metric, Sample sample)
{
    SampleId id = profile_find_sample(profile, metric, sample);
    add_weights(profile, &profile->metrics.items[metric], id, &sample.value, sample.count);
    return id;
}

void profile_add_calls(Profile *profile, CallCount calls)
{
    if (!is_legal_weight(calls.count, false) || !is_legal_weight(calls.value, false))
        return;
    uint32_t hash = hash_integer(id_pair(calls.caller, calls.callee)) ^ hash_integer(calls.line);
    HashProbe probe = hash_index_probe(&profile->call_index, hash);
    for (uint32_t id; (id = hash_index_next(&profile->call_index, &probe)) != NONE;) {
        CallCount *known = &profile->calls.items[id];
        if (known->caller == calls.caller && known->callee == calls.callee && known->line == calls.line) {
            known->count += calls.count;
            known->value += calls.value;
            return;
        }
    }
    hash_index_add(&profile->call_index, hash, (uint32_t)profile->calls.count);
    VECTOR_PUSH(&profile->calls, calls);
}

TrackId profile_add_track(Profile *profile, ThreadId thread)
{
    VECTOR_PUSH(&profile->tracks, (Track){(RunId)profile->runs.count - 1, thread});
    return (TrackId)profile->tracks.count - 1;
}

bool profile_extend_timeline(Profile *profile, size_t size)
{
    profile->timeline_size += size;
    if (profile->timeline_size > TIMELINE_LIMIT && !profile->timeline_dropped) {
        profile->timeline_dropped = true;
        for (size_t i = 0; i < profile->metrics.count; i++)
            VECTOR_RELEASE(&profile->metrics.items[i].spans);
        VECTOR_RELEASE(&profile->markers);
        VECTOR_RELEASE(&profile->marker_fields);
        profile_warn(profile, "timeline-dropped", 1,
                     "There are over 4,000,000 timed samples and markers, so their order was not kept: calls are not "
                     "counted, and --since and --until cannot apply.");
    }
    return !profile->timeline_dropped;
}

static bool fits_timeline(const Profile *profile, size_t count)
{
    return count > 0 && count <= TIMELINE_LIMIT && profile->timeline_size + count <= TIMELINE_LIMIT;
}

void profile_expect_spans(Profile *profile, MetricId metric, size_t count)
{
    Metric *into = &profile->metrics.items[metric];
    if (fits_timeline(profile, count))
        VECTOR_RESERVE(&into->spans, into->spans.count + count);
}

void profile_expect_markers(Profile *profile, size_t count)
{
    if (fits_timeline(profile, count))
        VECTOR_RESERVE(&profile->markers, profile->markers.count + count);
}

void profile_add_to_sample(Profile *profile, MetricId metric, SampleId id, double value, double count, TrackId track,
                           int64_t start_ns, int64_t end_ns)
{
    Metric *into = &profile->metrics.items[metric];
    if (add_weights(profile, into, id, &value, count) && profile_extend_timeline(profile, 1))
        VECTOR_PUSH(&into->spans,
                    (Span){start_ns, end_ns > start_ns ? end_ns : start_ns, value, (float)count, id, track});
}

void profile_add_timed_sample(Profile *profile, MetricId metric, Sample sample, TrackId track, int64_t start_ns,
                              int64_t end_ns)
{
    sample.thread = profile->tracks.items[track].thread;
    SampleId id = profile_find_sample(profile, metric, sample);
    profile_add_to_sample(profile, metric, id, sample.value, sample.count, track, start_ns, end_ns);
}

void profile_add_marker(Profile *profile, Marker marker, const MarkerField *fields, size_t field_count)
{
    if (!profile_extend_timeline(profile, 1))
        return;
    if (marker.end_ns < marker.start_ns)
        marker.end_ns = marker.start_ns;
    marker.first_field = (uint32_t)profile->marker_fields.count;
    marker.field_count = (uint32_t)field_count;
    for (size_t i = 0; i < field_count; i++)
        VECTOR_PUSH(&profile->marker_fields, fields[i]);
    VECTOR_PUSH(&profile->markers, marker);
}

void profile_warn(Profile *profile, const char *code, size_t count, const char *message)
{
    if (count == 0)
        return;
    Warning warning = {code, profile_add_string(profile, slice_of(message)), count};
    for (size_t i = 0; i < profile->warnings.count; i++) {
        Warning *known = &profile->warnings.items[i];
        if (known->message == warning.message && strcmp(known->code, code) == 0) {
            known->count += count;
            return;
        }
    }
    VECTOR_PUSH(&profile->warnings, warning);
}

StringId profile_marker_field(const Profile *profile, const Marker *marker, StringId key)
{
    for (uint32_t i = 0; i < marker->field_count; i++)
        if (profile->marker_fields.items[marker->first_field + i].key == key)
            return profile->marker_fields.items[marker->first_field + i].value;
    return NO_STRING;
}

double profile_duration_ns(const Profile *profile)
{
    double duration_ns = 0;
    for (RunId run = 0; run < profile->runs.count; run++) {
        if (!(profile->runs.items[run].duration_ns > 0))
            return 0;
        duration_ns += profile->runs.items[run].duration_ns;
    }
    return duration_ns;
}

size_t profile_count_dumps(const Profile *profile)
{
    size_t dumps = 0;
    for (RunId id = 0; id < profile->runs.count; id++)
        dumps += profile->runs.items[id].dumps;
    return dumps;
}

bool profile_has_states(const Profile *profile)
{
    for (RunId run = 0; run < profile->runs.count; run++)
        if (!profile->runs.items[run].has_states)
            return false;
    return true;
}

bool profile_has_estimated_stacks(const Profile *profile)
{
    for (RunId run = 0; run < profile->runs.count; run++)
        if (profile->runs.items[run].stacks_estimated)
            return true;
    return false;
}

bool profile_is_incomplete(const Profile *profile)
{
    for (RunId run = 0; run < profile->runs.count; run++)
        if (profile->runs.items[run].cut_short || profile->runs.items[run].lost_samples)
            return true;
    return false;
}

const char *unit_name(Unit unit)
{
    static const char *const NAMES[] = {"count", "nanoseconds", "bytes"};
    return NAMES[unit];
}

const char *metric_kind_name(MetricKind kind)
{
    static const char *const NAMES[KIND_COUNT] = {"cpu", "wall", "alloc", "heap", "lock", "other"};
    return NAMES[kind];
}
