#include "compare/shifts.h"

/* In place of a callee, for the line that a function starts on. */
#define START NONE
#define SEVERAL_LINES NONE

/* A function's start, or its call of one callee. */
typedef struct {
    uint32_t lines[SIDE_COUNT]; /* 0 where that side has none */
    FunctionKey function;
    Slice file;
    bool is_start;
} Landmark;

typedef struct {
    KeyTable numbers; /* a function and a callee */
    VECTOR(Landmark) all;
} Landmarks;

/* A JVM's profile has no files, and the class stands for one. */
static Slice file_of(const Profile *profile, FunctionId function)
{
    Slice file = profile_function_file(profile, function), name = profile_function_name(profile, function);
    return file.size > 0 ? file : slice_head(name, slice_find_last_byte(name, '.'));
}

static void note_line(Landmarks *landmarks, const Assignments *side, SideId id, FunctionId function, FunctionKey callee,
                      uint32_t line)
{
    if (line == 0 || !labels_first_party(&side->study->labels, function))
        return;
    uint32_t number = key_table_add(&landmarks->numbers, id_pair(side->keys[function], callee));
    if (number == landmarks->all.count)
        VECTOR_PUSH(&landmarks->all, (Landmark){.function = side->keys[function], .is_start = callee == START});
    Landmark *landmark = &landmarks->all.items[number];
    landmark->file = file_of(side->study->profile, function);
    landmark->lines[id] = landmark->lines[id] == 0 || landmark->lines[id] == line ? line : SEVERAL_LINES;
}

static void note_side(Landmarks *landmarks, const Assignments *side, SideId id)
{
    const Profile *profile = side->study->profile;
    for (FunctionId function = 0; function < profile->functions.count; function++)
        note_line(landmarks, side, id, function, START, profile->functions.items[function].line);
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
        if (profile_caller(profile, stack) == NONE)
            continue;
        const Frame *call = profile_frame_at(profile, profile_caller(profile, stack));
        note_line(landmarks, side, id, call->function, side->keys[profile_function_at(profile, stack)], call->line);
    }
}

static bool is_one_line(uint32_t line)
{
    return line != 0 && line != SEVERAL_LINES;
}

static int64_t shift_of(const Landmark *landmark)
{
    return landmark ? (int64_t)landmark->lines[SIDE_HEAD] - landmark->lines[SIDE_BASE] : 0;
}

static int compare_landmarks(const void *left, const void *right)
{
    const Landmark *a = left, *b = right;
    if (!slice_equal(a->file, b->file))
        return slice_compare(a->file, b->file);
    if (a->lines[SIDE_HEAD] != b->lines[SIDE_HEAD])
        return compare_numbers(a->lines[SIDE_HEAD], b->lines[SIDE_HEAD]);
    if (a->is_start != b->is_start)
        return a->is_start ? -1 : 1;
    return a->function != b->function ? compare_numbers(a->function, b->function)
                                      : compare_numbers(a->lines[SIDE_BASE], b->lines[SIDE_BASE]);
}

/* The first from `from` on that is on both sides; or `end`. */
static Landmark *next_shared(Landmark *from, const Landmark *end)
{
    while (from < end && !is_one_line(from->lines[SIDE_BASE]))
        from++;
    return from;
}

/* A callee may be called from two lines, with each side sampling only one. Its neighbours then agree with each other.
 */
static void forget_strays(Landmark *first, const Landmark *end)
{
    const Landmark *before = NULL;
    for (Landmark *at = next_shared(first, end), *after; at < end; at = after) {
        after = next_shared(at + 1, end);
        if (shift_of(at) != shift_of(before) && (after < end ? shift_of(after) == shift_of(before) : !at->is_start))
            at->lines[SIDE_BASE] = 0;
        else
            before = at;
    }
}

static void raise_to(Shift *shifts, const Landmark *landmark, Shift shift)
{
    if (shift > shifts[landmark->function])
        shifts[landmark->function] = shift;
}

/* Judges each stretch from one shared landmark to the next. The first starts at the top of the file. */
static void judge_file(Landmark *first, const Landmark *end, Shift *shifts)
{
    forget_strays(first, end);
    const Landmark *from = NULL;
    for (Landmark *to = next_shared(first, end); to < end; from = to, to = next_shared(to + 1, end)) {
        if (shift_of(to) == shift_of(from))
            continue;
        Shift shift = from ? SHIFT_NEAR : SHIFT_ABOVE;
        for (const Landmark *at = from ? from : first; at < to; at++)
            raise_to(shifts, at, shift);
        if (!to->is_start)
            raise_to(shifts, to, from && from->function == to->function ? SHIFT_WITHIN : shift);
    }
}

Shift *shifts_find(const Assignments sides[SIDE_COUNT], size_t key_count)
{
    Landmarks landmarks = {0};
    note_side(&landmarks, &sides[SIDE_BASE], SIDE_BASE);
    note_side(&landmarks, &sides[SIDE_HEAD], SIDE_HEAD);
    Landmark *all = landmarks.all.items;
    size_t count = 0;
    for (size_t i = 0; i < landmarks.all.count; i++)
        if (is_one_line(all[i].lines[SIDE_HEAD]))
            all[count++] = all[i];
    vector_sort(all, count, sizeof *all, compare_landmarks);
    Shift *shifts = memory_zeroed(key_count, sizeof *shifts);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && slice_equal(all[end].file, all[first].file))
            end++;
        judge_file(all + first, all + end, shifts);
    }
    VECTOR_RELEASE(&landmarks.all);
    key_table_release(&landmarks.numbers);
    return shifts;
}
