/* Folded stacks: one stack a line, root first, then its weight.
 *
 *     serve;dispatch;render_feed 48 */
#include "formats/reader.h"

static bool split_line(Slice line, Slice *stack, double *weight)
{
    line = slice_trim_end(line);
    size_t space = slice_find_last_byte(line, ' ');
    *stack = slice_head(line, space);
    return space != NOT_FOUND && !slice_starts(line, "# ") && slice_to_number(slice_from(line, space + 1), weight) &&
           *weight >= 0;
}

static bool sniff(Slice head)
{
    size_t stacks = 0, others = 0;
    while (head.size > 0) {
        Slice line = slice_take_until(&head, '\n'), stack;
        double weight;
        if (split_line(line, &stack, &weight))
            stacks++;
        else
            others += !reader_is_filler(line);
    }
    return stacks > others;
}

static void read_folded(Source *source, Profile *profile)
{
    MetricType type = {.unit = UNIT_COUNT, .kind = KIND_CPU, .counts = COUNTS_EXACT, .kind_guessed = true};
    MetricId metric = profile_add_metric(profile, slice_of("samples"), type);
    ThreadId thread = profile_add_thread(profile, slice_of(""), slice_of(""));
    size_t skipped = 0;
    for (Slice line; source_line(source, &line);) {
        Slice frames;
        Sample sample = {.thread = thread, .stack = NONE};
        if (!split_line(line, &frames, &sample.value)) {
            skipped += !reader_is_filler(line);
            continue;
        }
        while (frames.size > 0) {
            FunctionId function =
                profile_add_function(profile, &(FunctionText){.name = slice_take_until(&frames, ';')});
            sample.stack = profile_add_stack(profile, sample.stack, profile_add_frame(profile, function, 0, false));
        }
        sample.count = sample.value;
        profile_add_sample(profile, metric, sample);
    }
    reader_warn_skipped(profile, skipped);
}

const Reader FOLDED_READER = {.name = "folded", .syntax = SYNTAX_TEXT, .sniff = sniff, .read = read_folded};
