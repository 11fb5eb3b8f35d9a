#include "formats/firefox/firefox_rows.h"

#include <math.h>

#include "base/tables/key_table.h"
#include "formats/common/symbol.h"
#include "model/finish.h"

enum {
    LOOK_AHEAD = 8,
    RESOURCE_LIBRARY = 1,
    PHASE_INSTANT = 0,
    PHASE_START = 2,
    PHASE_END = 3,
    VERNIER_DEEPEST_STACK = 2048 /* it loses the frames outside these */
};

/* From version 71, bits of a "flags" column say which cells hold a value. Without that column every bit reads as set.
 */
enum { FUNC_HAS_RESOURCE = 1 << 2, FUNC_HAS_SOURCE = 1 << 3, FRAME_IS_INLINED = 1 << 0 };

static uint32_t position(const FirefoxTables *tables, FirefoxColumn column, size_t row)
{
    uint32_t value = firefox_id(tables, column, row);
    return value > INT32_MAX ? 0 : value;
}

static FirefoxCategory category_at(const FirefoxFile *file, uint32_t index)
{
    return index < file->categories.count ? file->categories.items[index] : FIREFOX_OTHER;
}

static FunctionText function_text(const FirefoxFile *file, const FirefoxTables *tables, uint32_t func,
                                  const Profile *profile, Buffer *scratch)
{
    uint32_t flags = firefox_id(tables, COLUMN_FUNC_FLAGS, func);
    uint32_t resource = flags & FUNC_HAS_RESOURCE ? firefox_id(tables, COLUMN_FUNC_RESOURCE, func) : NONE;
    uint32_t stream = flags & FUNC_HAS_SOURCE ? firefox_id(tables, COLUMN_FUNC_SOURCE, func) : NONE;
    StringId path = stream == NONE ? firefox_string(file, tables, COLUMN_FUNC_FILE, func)
                                   : firefox_string(file, &file->shared, COLUMN_SOURCE_FILE, stream);
    FunctionText text = {.name = profile_string(profile, firefox_string(file, tables, COLUMN_FUNC_NAME, func)),
                         .file = profile_string(profile, path),
                         .line = position(tables, COLUMN_FUNC_LINE, func),
                         .column = position(tables, COLUMN_FUNC_COLUMN, func)};
    if (slice_is(text.file, "<cfunc>"))
        text.file = slice_of("");
    Slice library = profile_string(profile, firefox_string(file, tables, COLUMN_RESOURCE_NAME, resource));
    if (file->is_python) {
        /* Python's sampler lists each file as a library, and "~" for what has none. */
        text.file = slice_is(library, "~") ? slice_of("") : library;
    } else if (firefox_id(tables, COLUMN_RESOURCE_TYPE, resource) == RESOURCE_LIBRARY) {
        text.module = library;
        text.name = symbol_bare_name(text.name, scratch);
        text.flags = FUNCTION_NATIVE;
    }
    uint64_t address;
    if (text.name.size == 0)
        text.name = slice_of("[unknown]");
    if (slice_is(text.name, "[unknown]") || (slice_starts(text.name, "0x") && slice_to_hex(text.name, &address)))
        text.flags |= FUNCTION_UNRESOLVED;
    return text;
}

static bool is_inlined(const FirefoxTables *tables, size_t frame)
{
    return position(tables, COLUMN_FRAME_INLINE_DEPTH, frame) > 0 ||
           (position(tables, COLUMN_FRAME_FLAGS, frame) & FRAME_IS_INLINED);
}

static void add_frames(const FirefoxFile *file, const FirefoxTables *tables, Profile *profile, IdVector *frames)
{
    FunctionId *functions = memory_nones(tables->ids[COLUMN_FUNC_NAME].count, sizeof *functions);
    Buffer scratch = {0};
    for (size_t row = 0; row < tables->ids[COLUMN_FRAME_FUNC].count; row++) {
        uint32_t func = firefox_id(tables, COLUMN_FRAME_FUNC, row);
        uint32_t later = firefox_id(tables, COLUMN_FRAME_FUNC, row + LOOK_AHEAD);
        if (later < tables->ids[COLUMN_FUNC_NAME].count && functions[later] != NONE)
            profile_expect_frame(profile, functions[later], position(tables, COLUMN_FRAME_LINE, row + LOOK_AHEAD));
        if (func >= tables->ids[COLUMN_FUNC_NAME].count) {
            VECTOR_PUSH(frames, NONE);
            continue;
        }
        if (functions[func] == NONE) {
            FunctionText text = function_text(file, tables, func, profile, &scratch);
            /* Vernier's category of this name is Ruby's Kernel module. */
            if (!file->is_vernier &&
                category_at(file, firefox_id(tables, COLUMN_FRAME_CATEGORY, row)) == FIREFOX_KERNEL)
                text.flags |= FUNCTION_KERNEL;
            functions[func] = profile_add_function(profile, &text);
        }
        uint32_t line = position(tables, COLUMN_FRAME_LINE, row);
        VECTOR_PUSH(frames, profile_add_frame(profile, functions[func], line, is_inlined(tables, row)));
    }
    buffer_release(&scratch);
    memory_free(functions);
}

static uint32_t prefix_of(const FirefoxTables *tables, uint32_t row)
{
    uint32_t offset = firefox_id(tables, COLUMN_STACK_PREFIX_OFFSET, row);
    if (offset == NONE || offset == 0)
        return firefox_id(tables, COLUMN_STACK_PREFIX, row);
    return offset <= row ? row - offset : row;
}

/* A row's category is its own, else its frame's, else its caller's. */
static SampleState state_of(const FirefoxFile *file, const FirefoxTables *tables, uint32_t row, SampleState inherited)
{
    uint32_t index = firefox_id(tables, COLUMN_STACK_CATEGORY, row);
    if (index == NONE)
        index = firefox_id(tables, COLUMN_FRAME_CATEGORY, firefox_id(tables, COLUMN_STACK_FRAME, row));
    if (index == NONE)
        return inherited;
    if (category_at(file, index) == FIREFOX_IDLE)
        return file->is_vernier ? STATE_WAITING : STATE_IDLE;
    return category_at(file, index) == FIREFOX_STALLED ? STATE_STALLED : STATE_RUNNING;
}

/* Vernier 1.8.1 to 1.10.0 number the idle and stalled rows 1 and 2, which their list of categories gives to gems and
 * Rails. Such a row shows itself only by repeating an earlier one. */
static void find_misnumbered_states(FirefoxTables *tables)
{
    KeyTable seen = {0};
    for (uint32_t row = 0; row < tables->stacks.count; row++) {
        size_t known = seen.keys.count;
        uint64_t key = id_pair(prefix_of(tables, row), firefox_id(tables, COLUMN_STACK_FRAME, row));
        uint32_t category = firefox_id(tables, COLUMN_STACK_CATEGORY, row);
        if (key_table_add(&seen, key) < known && (category == 1 || category == 2))
            tables->stacks.items[row].state = category == 1 ? STATE_WAITING : STATE_STALLED;
    }
    key_table_release(&seen);
}

void firefox_add_stacks(const FirefoxFile *file, FirefoxTables *tables, Profile *profile)
{
    IdVector frames = {0};
    add_frames(file, tables, profile, &frames);
    uint32_t *depths = memory_alloc(tables->ids[COLUMN_STACK_FRAME].count, sizeof *depths);
    VECTOR_RESERVE(&tables->stacks, tables->ids[COLUMN_STACK_FRAME].count);
    bool names_states = false;
    for (uint32_t row = 0; row < tables->ids[COLUMN_STACK_FRAME].count; row++) {
        uint32_t prefix = prefix_of(tables, row), frame = firefox_id(tables, COLUMN_STACK_FRAME, row);
        /* Vernier writes an empty stack as a row with no frame. */
        bool is_empty = frame == NONE && prefix == NONE;
        if (frame >= frames.count || frames.items[frame] == NONE ||
            (prefix != NONE && (prefix >= row || tables->stacks.items[prefix].is_damaged))) {
            depths[row] = 0;
            VECTOR_PUSH(&tables->stacks, (FirefoxStack){.stack = NONE, .is_damaged = !is_empty});
            continue;
        }
        FirefoxStack caller = prefix == NONE ? (FirefoxStack){.stack = NONE} : tables->stacks.items[prefix];
        depths[row] = prefix == NONE ? 1 : depths[prefix] + 1;
        FirefoxStack stack = {.stack = profile_add_stack(profile, caller.stack, frames.items[frame]),
                              .state = (uint8_t)state_of(file, tables, row, caller.state),
                              .truncated = file->is_vernier && depths[row] == VERNIER_DEEPEST_STACK};
        names_states |= stack.state != STATE_RUNNING;
        VECTOR_PUSH(&tables->stacks, stack);
    }
    if (file->is_vernier && !names_states)
        find_misnumbered_states(tables);
    memory_free(depths);
    VECTOR_RELEASE(&frames);
    for (FirefoxColumn column = COLUMN_FRAME_FUNC; column <= COLUMN_STACK_CATEGORY; column++)
        VECTOR_RELEASE(&tables->ids[column]);
}

Sample firefox_sample(const FirefoxFile *file, const FirefoxTables *thread, FirefoxColumn column, size_t row)
{
    uint32_t index = firefox_id(thread, column, row);
    const FirefoxStacks *stacks = firefox_stacks(file, thread);
    if (index >= stacks->count)
        return (Sample){.stack = NONE};
    FirefoxStack stack = stacks->items[index];
    return (Sample){.stack = stack.stack, .state = stack.state, .truncated = stack.truncated};
}

size_t firefox_damaged_samples(const FirefoxFile *file, const FirefoxTables *thread)
{
    const FirefoxStacks *stacks = firefox_stacks(file, thread);
    size_t damaged = 0;
    for (size_t row = 0; row < thread->ids[COLUMN_SAMPLE_STACK].count; row++) {
        uint32_t index = firefox_id(thread, COLUMN_SAMPLE_STACK, row);
        damaged += index != NONE && (index >= stacks->count || stacks->items[index].is_damaged);
    }
    return damaged;
}

int64_t firefox_time_ns(const FirefoxTables *thread, FirefoxColumn column, size_t row)
{
    return time_from_ns(firefox_number(thread, column, row, 0) * 1e6);
}

int64_t firefox_marker_end_ns(const FirefoxTables *thread, size_t row)
{
    uint32_t phase = firefox_id(thread, COLUMN_MARKER_PHASE, row);
    bool has_end =
        phase != PHASE_INSTANT && phase != PHASE_START && !isnan(firefox_number(thread, COLUMN_MARKER_END, row, NAN));
    return firefox_time_ns(thread, has_end ? COLUMN_MARKER_END : COLUMN_MARKER_START, row);
}

Marker firefox_marker(const FirefoxFile *file, const FirefoxTables *thread, size_t row)
{
    uint32_t phase = firefox_id(thread, COLUMN_MARKER_PHASE, row);
    return (Marker){
        .start_ns = firefox_time_ns(thread, phase == PHASE_END ? COLUMN_MARKER_END : COLUMN_MARKER_START, row),
        .end_ns = firefox_marker_end_ns(thread, row),
        .track = thread->track,
        .name = firefox_string(file, thread, COLUMN_MARKER_NAME, row),
        .stack =
            firefox_sample(file, thread, COLUMN_PAYLOAD_STACK, firefox_id(thread, COLUMN_MARKER_PAYLOAD, row)).stack};
}

void firefox_add_marker(Profile *profile, Marker marker, const FirefoxTables *thread, size_t row)
{
    uint32_t payload = firefox_id(thread, COLUMN_MARKER_PAYLOAD, row);
    uint32_t first = payload ? position(thread, COLUMN_PAYLOAD_FIELDS_END, payload - 1) : 0;
    uint32_t end = position(thread, COLUMN_PAYLOAD_FIELDS_END, payload);
    profile_add_marker(profile, marker, end > first ? thread->fields.items + first : NULL, end - first);
}
