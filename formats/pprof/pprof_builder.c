#include "formats/pprof/pprof_builder.h"

#include <inttypes.h>

#include "formats/common/frame_text.h"
#include "formats/common/symbol.h"
#include "formats/reader.h"

enum {
    MOST_INLINED = 1024,     /* in one location, which a row can name in one byte */
    MOST_LABEL_VALUES = 256, /* of one key: more than a service has routes, fewer than it has requests */
    MOST_LABEL_SETS = 4096,
    /* Go keeps 64 frames of a CPU stack. Of others it keeps 128, or 32 before Go 1.23. It then hides a few. */
    GO_HIDDEN_FRAMES = 4,
    GO_CPU_FRAMES = 64,
    GO_FEWEST_FRAMES = 32
};

/* Every frame of every row is looked up among the locations, so each is kept to four bytes. */
static const uint32_t SEVERAL_FRAMES = 1U << 31;

static bool is_go_source(Slice file)
{
    return slice_ends(file, ".go") || slice_ends(file, ".s");
}

/* Julia ends an allocation's stack with the type allocated. */
static bool is_allocated_type(Slice name)
{
    return slice_starts(name, "Alloc: ");
}

FrameId pprof_builder_frame(PprofBuilder *builder, FunctionText function, uint64_t address, int64_t line, bool inlined)
{
    FrameText text;
    if (!builder->is_verbatim && frame_text_parse_pyroscope(function.name, &text)) {
        function = text.function;
        line = text.line;
    } else if (!builder->is_verbatim) {
        if (slice_starts(function.module, "[kernel"))
            function.flags |= FUNCTION_KERNEL;
        if (function.name.size == 0) {
            buffer_truncate(&builder->scratch, 0);
            buffer_printf(&builder->scratch, "0x%" PRIx64, address);
            function.name = buffer_slice(&builder->scratch);
            function.flags |= FUNCTION_UNRESOLVED;
        } else if (is_go_source(function.file)) {
            /* The module is the one binary, whose path "go run" and "go test" change every time. */
            function.module = slice_of("");
        } else if (symbol_java_name(function.name, &builder->scratch)) {
            function.name = buffer_slice(&builder->scratch);
        } else {
            function.name = symbol_bare_name(function.name, &builder->scratch);
        }
    }
    builder->has_allocated_types |= is_allocated_type(function.name);
    return profile_add_frame(builder->profile, profile_add_function(builder->profile, &function),
                             reader_line_number(line), inlined);
}

bool pprof_builder_add_location(PprofBuilder *builder, uint64_t id)
{
    if (key_table_add(&builder->location_ids, id) < builder->locations.count)
        return false;
    VECTOR_PUSH(&builder->locations, NONE);
    return true;
}

void pprof_builder_extend_location(PprofBuilder *builder, FrameId frame)
{
    uint32_t *location = &VECTOR_LAST(&builder->locations);
    if (*location == NONE) {
        *location = frame;
        return;
    }
    if (*location < SEVERAL_FRAMES) {
        VECTOR_PUSH(&builder->inlined, 1);
        VECTOR_PUSH(&builder->inlined, *location);
        *location = SEVERAL_FRAMES + (uint32_t)builder->inlined.count - 2;
    }
    VECTOR_PUSH(&builder->inlined, frame);
    if (++builder->inlined.items[*location - SEVERAL_FRAMES] > MOST_INLINED)
        error_set(builder->stream->error,
                  "a location has more than the limit of %d inlined functions; record the profile again", MOST_INLINED);
}

void pprof_builder_expect_locations(const PprofBuilder *builder, const uint64_t *ids, size_t count)
{
    const uint32_t *locations = builder->locations.items;
    for (size_t i = 0, counted = builder->location_ids.counted; i < count; i++)
        if (ids[i] - 1 < counted)
            memory_prefetch(&locations[ids[i] - 1]);
}

bool pprof_builder_push_locations(PprofBuilder *builder, const uint64_t *ids, size_t count)
{
    /* Copies, which stay in registers. */
    const KeyTable location_ids = builder->location_ids;
    const uint32_t *locations = builder->locations.items;
    IdVector frames = builder->frames;
    uint32_t row = 0;
    /* One frame past the limit is enough for profile_finish to refuse the stack. */
    for (size_t i = 0;
         i < count && frames.count <= LIMIT_DEPTH && (row = key_table_find(&location_ids, ids[i])) != NONE; i++) {
        if (locations[row] < SEVERAL_FRAMES) {
            VECTOR_PUSH(&frames, locations[row]);
            continue;
        }
        const uint32_t *list = &builder->inlined.items[locations[row] - SEVERAL_FRAMES];
        for (uint32_t at = 1; at <= list[0]; at++)
            VECTOR_PUSH(&frames, list[at]);
    }
    builder->frames = frames;
    return row != NONE;
}

/* "span id", "trace_id", "requestID": values that no other run will have. */
static bool names_an_id(Slice key)
{
    static const char *const ENDINGS[] = {" id", "_id", "-id", ".id", "Id", "ID"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        if (slice_ends(key, ENDINGS[i]))
            return true;
    return slice_is(key, "id") || slice_is(key, "pid") || slice_is(key, "tid");
}

/* Leaves "key=value" in labels->pair. */
static bool admit_label(PprofLabels *labels, Slice key, Slice value)
{
    buffer_truncate(&labels->pair, 0);
    buffer_add(&labels->pair, key);
    buffer_add_byte(&labels->pair, '=');
    buffer_add(&labels->pair, value);
    if (string_table_find(&labels->pairs, buffer_slice(&labels->pair)) != NONE)
        return true;
    StringId id = string_table_add(&labels->keys, key);
    if (id == labels->value_counts.count)
        VECTOR_PUSH(&labels->value_counts, 0);
    if (labels->value_counts.items[id] == MOST_LABEL_VALUES) {
        labels->left_out++;
        return false;
    }
    labels->value_counts.items[id]++;
    string_table_add(&labels->pairs, buffer_slice(&labels->pair));
    return true;
}

void pprof_builder_push_label(PprofBuilder *builder, Slice key, Slice value)
{
    /* A row names a string in a byte or two, so long ones would let a small file cost any amount of work. */
    enum { LONGEST_NAME = 1024 };
    PprofLabels *labels = &builder->labels;
    key = slice_head(key, LONGEST_NAME);
    value = slice_head(value, LONGEST_NAME);
    if (value.size == 0 || names_an_id(key) || labels->name.size + labels->process.size > 2 * (size_t)LONGEST_NAME ||
        (!builder->is_verbatim && !admit_label(labels, key, value)))
        return;
    bool is_process = slice_is(key, PPROF_PROCESS_LABEL);
    Buffer *into = is_process ? &labels->process : &labels->name;
    if (into->size > 0)
        buffer_add_byte(into, ' ');
    bool is_name = builder->is_verbatim || is_process || slice_is(key, PPROF_THREAD_LABEL);
    buffer_add(into, is_name ? value : buffer_slice(&labels->pair));
}

static ThreadId take_thread(PprofBuilder *builder)
{
    PprofLabels *labels = &builder->labels;
    Profile *profile = builder->profile;
    Slice name = buffer_slice(&labels->name), process = buffer_slice(&labels->process);
    if (!builder->is_verbatim && profile->threads.count >= MOST_LABEL_SETS &&
        string_table_find(&profile->strings, name) == NONE) {
        name = slice_of("(other labels)");
        labels->left_out++;
    }
    ThreadId thread = profile_add_thread(profile, name, process);
    buffer_truncate(&labels->name, 0);
    buffer_truncate(&labels->process, 0);
    return thread;
}

/* A row that lacks only its stack. */
struct PprofRow {
    Sample sample;
    bool has_observations;
    double numbers[]; /* a value for each column, and then its observations */
};

static void add_row(void *context, void *item, StackId stack)
{
    PprofBuilder *builder = context;
    struct PprofRow *row = item;
    row->sample.stack = stack;
    pprof_columns_add_row(&builder->columns, builder->profile, row->sample, row->numbers,
                          row->has_observations ? row->numbers + builder->columns.list.count : NULL);
}

void pprof_builder_end_row(PprofBuilder *builder, Sample sample, const double *values, const double *observations)
{
    Profile *profile = builder->profile;
    size_t columns = builder->columns.list.count;
    if (!builder->row) {
        size_t size = sizeof *builder->row + 2 * columns * sizeof *values;
        builder->row = memory_zeroed(1, size);
        builder->stacks = (TrieQueue){&profile->stacks, builder->stream->executor, size, add_row, .context = builder};
    }
    sample.thread = take_thread(builder);
    *builder->row = (struct PprofRow){sample, observations != NULL};
    for (size_t i = 0; i < columns; i++) {
        builder->row->numbers[i] = values[i];
        builder->row->numbers[columns + i] = observations ? observations[i] : 0;
    }
    IdVector *frames = &builder->frames;
    ids_reverse(frames);
    if (builder->has_allocated_types && frames->count > 0 &&
        is_allocated_type(profile_function_name(profile, profile->frames.items[VECTOR_LAST(frames)].function)))
        frames->count--;
    trie_queue_add(&builder->stacks, frames, builder->row);
    frames->count = 0;
}

typedef struct {
    FunctionId root;
    uint32_t depth;
} Ancestry;

typedef struct {
    bool is_called, starts_short_stack;
} Role;

/* Go drops the root end of a deep stack and leaves no sign. Such a stack is at the limit, and starts in a function
 * that no shorter stack starts in. That function has callers elsewhere, or else the depth is the limit exactly. */
static void mark_truncated(Profile *profile, Metric *metric, const Ancestry *stacks, Role *roles)
{
    uint32_t limit = metric->type.kind == KIND_CPU ? GO_CPU_FRAMES : GO_FEWEST_FRAMES;
    for (size_t i = 0; i < metric->samples.count; i++) {
        StackId stack = metric->samples.items[i].stack;
        if (stack != NONE && stacks[stack].depth < limit - GO_HIDDEN_FRAMES)
            roles[stacks[stack].root].starts_short_stack = true;
    }
    for (size_t i = 0; i < metric->samples.count; i++) {
        Sample *sample = &metric->samples.items[i];
        if (sample->stack == NONE)
            continue;
        Ancestry stack = stacks[sample->stack];
        sample->truncated = !roles[stack.root].starts_short_stack &&
                            (roles[stack.root].is_called || stack.depth == GO_CPU_FRAMES) &&
                            slice_ends(profile_function_file(profile, stack.root), ".go");
    }
}

static void find_truncated_go_stacks(Profile *profile)
{
    Ancestry *stacks = memory_alloc(profile_stack_count(profile), sizeof *stacks);
    Role *roles = memory_zeroed(profile->functions.count, sizeof *roles);
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
        profile_look_ahead(profile, stack, stacks, sizeof *stacks);
        StackId caller = profile_caller(profile, stack);
        FunctionId function = profile_function_at(profile, stack);
        stacks[stack] =
            caller == NONE ? (Ancestry){function, 1} : (Ancestry){stacks[caller].root, stacks[caller].depth + 1};
        roles[function].is_called |= caller != NONE;
    }
    for (size_t i = 0; i < profile->metrics.count; i++)
        mark_truncated(profile, &profile->metrics.items[i], stacks, roles);
    memory_free(roles);
    memory_free(stacks);
}

void pprof_builder_finish(PprofBuilder *builder)
{
    PprofLabels *labels = &builder->labels;
    if (builder->row)
        trie_queue_finish(&builder->stacks);
    if (!builder->is_verbatim && stream_ok(builder->stream))
        find_truncated_go_stacks(builder->profile);
    profile_warn(builder->profile, "labels-dropped", labels->left_out,
                 "Some labels have too many values to keep, so --thread cannot select by the later ones. "
                 "Their samples still count.");
    pprof_columns_release(&builder->columns);
    key_table_release(&builder->location_ids);
    VECTOR_RELEASE(&builder->locations);
    VECTOR_RELEASE(&builder->inlined);
    VECTOR_RELEASE(&builder->frames);
    memory_free(builder->row);
    string_table_release(&labels->keys);
    VECTOR_RELEASE(&labels->value_counts);
    string_table_release(&labels->pairs);
    buffer_release(&labels->pair);
    buffer_release(&labels->name);
    buffer_release(&labels->process);
    buffer_release(&builder->scratch);
}
