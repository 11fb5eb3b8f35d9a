#include "formats/perf/perf_line.h"

#include "formats/common/frame_text.h"
#include "formats/common/log_line.h"

enum {
    ADDRESS_WIDTH = 16,
    PERIOD_WIDTH = 10,
    TIME_DECIMALS = 6,
    LONGEST_COMM = 15,
    LONGEST_PREAMBLE = 256 /* the time or event comes well within this */
};

static bool is_number(Slice word)
{
    uint64_t value;
    return slice_to_unsigned(word, &value);
}

/* Removes and returns the last word. */
static Slice take_last_word(Slice *text)
{
    *text = slice_trim_end(*text);
    size_t start = text->size;
    while (start > 0 && !is_blank(text->data[start - 1]))
        start--;
    Slice word = slice_from(*text, start);
    text->size = start;
    return word;
}

/* `2103.594688:` */
static bool parse_time(Slice word, double *time_ns, size_t *decimals)
{
    uint64_t seconds, fraction;
    if (!slice_cut_suffix(&word, ":") || !slice_to_unsigned(slice_take_until(&word, '.'), &seconds) ||
        !slice_to_unsigned(word, &fraction))
        return false;
    double scale = 1e9;
    for (*decimals = 0; *decimals < word.size; ++*decimals)
        scale /= 10;
    *time_ns = (double)seconds * 1e9 + (double)fraction * scale;
    return true;
}

/* Side-band records have `PERF_RECORD_MMAP2` or the like where the event would be. */
static bool is_event(Slice word)
{
    return word.size > 1 && slice_ends(word, ":") && !slice_starts(word, "PERF_RECORD_");
}

static bool is_cpu(Slice word)
{
    return slice_cut_prefix(&word, "[") && slice_cut_suffix(&word, "]") && (is_number(word) || slice_is(word, "-01"));
}

/* `4301` or `4294/4301`; -1 where perf does not know. */
static bool parse_ids(Slice word, Slice *tid)
{
    Slice first = slice_take_until(&word, '/'), last = word.size ? word : first;
    if ((!is_number(first) && !slice_is(first, "-1")) || (!is_number(last) && !slice_is(last, "-1")))
        return false;
    *tid = last;
    return true;
}

/* The letters of -F +misc, such as `K` for kernel. */
static bool is_misc(Slice word)
{
    for (size_t i = 0; i < word.size; i++)
        if (!strchr("KUHGgMESp", word.data[i]))
            return false;
    return word.size > 0;
}

/* `pool 2 io  4294/4301 [001]`: comm is free text, so this goes from the right. */
static void parse_who(Slice who, PerfHeader *header)
{
    Slice rest = who, word = take_last_word(&rest);
    if (is_misc(word)) /* or a comm such as `U`, which then has no id before it and so is kept */
        word = take_last_word(&rest);
    if (is_cpu(word)) {
        header->cpu = word;
        who = rest;
        word = take_last_word(&rest);
    }
    header->comm = slice_trim(parse_ids(word, &header->tid) ? rest : who);
}

/* `   5025125 cpu-clock:u: trailer` */
static bool parse_what(Slice what, PerfHeader *header)
{
    Slice rest = what, word = slice_take_word(&rest), after_next = rest;
    Slice next = slice_take_word(&after_next);
    PerfFrame frame;
    /* With no event, a number may be the address of the trailing frame. */
    if (is_number(word) && (next.size == 0 || is_event(next) || perf_parse_trailer(slice_trim(rest), &frame))) {
        header->has_period = slice_to_number(word, &header->period);
        what = rest;
        word = next;
        rest = after_next;
    }
    if (is_event(word))
        header->event = slice_head(word, word.size - 1);
    header->trailer = slice_trim(is_event(word) ? rest : what);
    return !slice_starts(word, "PERF_RECORD_");
}

/* `func_ab 15294 cpu-clock:`, or `gzip  4294/4294` with no event either. */
static bool parse_timeless(Slice line, PerfHeader *header)
{
    Slice who = line, rest = slice_head(line, LONGEST_PREAMBLE), previous = {0};
    for (Slice word; (word = slice_take_word(&rest)).size > 0; previous = word) {
        Slice tid;
        /* With no id, the space that perf leaves after the colon is all that marks an event. */
        if (is_event(word) && (parse_ids(previous, &tid) || is_cpu(previous) || slice_is(rest, " "))) {
            who = slice_head(line, (size_t)(word.data - line.data));
            parse_what(slice_from(line, who.size), header);
            break;
        }
    }
    /* Only its padding tells `Worker 1  7314` from `worker 7314    1000000`. */
    Slice before = who, last = take_last_word(&before), further = before, tid;
    size_t width = before.size - slice_trim_end(before).size + last.size;
    Slice second = take_last_word(&further);
    if (is_number(last) && (width + (second.size == 0) > PERIOD_WIDTH || is_cpu(second) ||
                            (parse_ids(second, &tid) && tid.size < second.size))) {
        header->has_period = slice_to_number(last, &header->period);
        who = before;
    }
    parse_who(who, header);
    PerfFrame frame;
    bool is_tracepoint = slice_find_byte(header->event, ':') != NOT_FOUND;
    if (header->event.size == 0)
        return (header->tid.size > 0 || header->has_period) && header->comm.size <= LONGEST_COMM;
    return header->trailer.size == 0 || is_tracepoint || perf_parse_trailer(header->trailer, &frame);
}

bool perf_parse_header(Slice line, PerfHeader *header)
{
    *header = (PerfHeader){0};
    if (slice_starts(line, "\t"))
        return false;
    Slice rest = slice_head(line, LONGEST_PREAMBLE);
    for (Slice word; (word = slice_take_word(&rest)).size > 0;) {
        size_t decimals, at = (size_t)(word.data - line.data);
        if (!parse_time(word, &header->time_ns, &decimals))
            continue;
        header->has_time = true;
        parse_who(slice_head(line, at), header);
        return parse_what(slice_from(line, at + word.size), header) &&
               (decimals >= TIME_DECIMALS || (header->tid.size > 0 && header->event.size > 0));
    }
    return parse_timeless(line, header) && !log_line_starts(header->comm);
}

/* The last balanced `(...)` after a space: `(/srv/Program Files (x86)/a.dll)`, `(/usr/lib/b.so (deleted))`. */
static Slice cut_dso(Slice *text)
{
    if (!slice_ends(*text, ")"))
        return (Slice){0};
    size_t open = text->size, depth = 0;
    do {
        char c = text->data[--open];
        depth = depth + (c == ')') - (c == '(');
    } while (depth > 0 && open > 0);
    if (depth > 0 || (open > 0 && !is_blank(text->data[open - 1])))
        return (Slice){0};
    Slice dso = {text->data + open + 1, text->size - open - 2};
    *text = slice_trim_end(slice_head(*text, open));
    return dso;
}

static bool split_frame(Slice line, PerfFrame *frame)
{
    Slice rest = line, address = slice_take_word(&rest);
    if (!slice_to_hex(address, &frame->address))
        return false;
    frame->is_aligned = line.size - rest.size >= ADDRESS_WIDTH && (is_blank(line.data[0]) || rest.size > 0);
    frame->symbol = slice_trim(rest);
    frame->dso = cut_dso(&frame->symbol);
    frame_text_cut_offset(&frame->symbol);
    return true;
}

bool perf_is_dso(Slice dso)
{
    return slice_starts(dso, "/") || slice_starts(dso, "[") || slice_is(dso, "inlined");
}

/* `add`, `1234` and `face` are hex too, so there must be more to go by. */
bool perf_parse_frame(Slice line, PerfFrame *frame)
{
    return split_frame(line, frame) && (frame->is_aligned || line.data[0] == '\t' || perf_is_dso(frame->dso) ||
                                        (frame->dso.size > 0 && line.data[0] == ' '));
}

bool perf_is_frame(Slice line)
{
    PerfFrame frame;
    return slice_starts(line, "\t") ? slice_to_hex(slice_take_word(&line), &frame.address)
                                    : perf_parse_frame(line, &frame);
}

bool perf_parse_trailer(Slice trailer, PerfFrame *frame)
{
    enum { SHORTEST_BARE_ADDRESS = 3 };
    Slice rest = trailer;
    return split_frame(trailer, frame) && frame->symbol.size > 0 &&
           (frame->dso.size > 0 || slice_take_word(&rest).size >= SHORTEST_BARE_ADDRESS);
}

bool perf_is_source_line(Slice line)
{
    if (!slice_cut_prefix(&line, "  ") || line.size == 0 || is_blank(line.data[0]))
        return false;
    line = slice_trim_end(line);
    slice_cut_suffix(&line, " (inlined)");
    size_t size = line.size;
    frame_text_cut_line(&line);
    return line.size < size || slice_ends(line, ":?") || (slice_ends(line, "]") && slice_contains(line, "["));
}
