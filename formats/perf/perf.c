/* The text of `perf script`: for each sample a header, then its call chain, leaf first, then a blank line.
 *
 *     indexer  4301 [001]  2103.594688:    5025125 cpu-clock:u:
 *                 117a checksum+0x31 (/app/bin/indexer)
 *                2724a __libc_start_call_main+0x7a (/usr/lib/libc.so.6)
 *
 * Blank lines get lost or doubled in pasting, so a sample ends at the next header wherever there are headers. */
#include "base/tables/key_table.h"
#include "base/tables/trie_queue.h"
#include "formats/perf/perf_frames.h"
#include "formats/perf/perf_line.h"
#include "formats/reader.h"
#include "model/finish.h"

enum {
    LINES_AT_ONCE = 128,
    MOST_EVENTS = 4096, /* more than the kernel has tracepoints */
    /* Events other than clocks have no period in time. Samples closer than this, 50 Hz, are taken as consecutive. */
    LONGEST_GAP_NS = 20000000
};

/* Which columns the file has, going by its first sample. Lines of another shape are not headers. */
typedef struct {
    bool has_header, has_tid, has_time, has_event, has_dso;
    bool has_chains; /* otherwise a sample is one line */
} Layout;

/* How sure it is that a line is a header: above this, it has a time, or both an id and an event. */
enum { WEAK_HEADER = 2 };

static int header_strength(const PerfHeader *header)
{
    return 1 + 4 * header->has_time + (header->event.size > 0) * (header->tid.size > 0 ? 2 : 1);
}

static Layout layout_of(const PerfHeader *header, const PerfFrame *frame, bool has_chains)
{
    return (Layout){true,      header->tid.size > 0, header->has_time, header->event.size > 0, frame->dso.size > 0,
                    has_chains};
}

static bool find_layout(Slice head, Layout *layout)
{
    enum { ENOUGH_LINES = 8 };
    PerfHeader best = {0}, header;
    PerfFrame frame, trailing = {0};
    int strength = 0;
    size_t one_line_samples = 0, loose_frames = 0, lines = 0, header_line = 0;
    while (head.size > 0 && one_line_samples < ENOUGH_LINES) {
        Slice line = slice_take_until(&head, '\n');
        slice_cut_suffix(&line, "\r");
        if (reader_is_filler(line) || line.data[0] == '#')
            continue;
        lines++;
        if (perf_parse_header(line, &header)) {
            if (header_strength(&header) < strength)
                continue;
            best = header;
            header_line = lines;
            strength = header_strength(&header);
            if (strength > WEAK_HEADER && perf_parse_trailer(header.trailer, &frame) &&
                (header.has_time || frame.dso.size > 0))
                one_line_samples++, trailing = frame;
        } else if (perf_parse_frame(line, &frame) && (frame.is_aligned || frame.dso.size > 0)) {
            /* A header of a word or two may be a log line, unless it is right above its frame. */
            if (strength > WEAK_HEADER || (strength > 0 && header_line == lines - 1 && loose_frames == 0)) {
                *layout = layout_of(&best, &frame, true);
                return true;
            }
            strength = 0;
            loose_frames += line.data[0] == '\t';
            trailing = frame;
        }
    }
    *layout = one_line_samples ? layout_of(&best, &trailing, false)
                               : (Layout){.has_dso = trailing.dso.size > 0, .has_chains = true};
    return one_line_samples > 0 || loose_frames * 3 > lines;
}

static bool sniff(Slice head)
{
    Layout layout;
    return find_layout(head, &layout);
}

/* A header, with its names looked up, while its frames are being read. */
typedef struct {
    bool is_open, is_closed_by_blank, is_idle;
    MetricId metric;
    TrackId track;
    double weight;
    int64_t time_ns;
    uint32_t trailing_site; /* NONE if the header has no frame */
} Pending;

/* A sample that lacks only its stack. */
typedef struct {
    Sample sample;
    MetricId metric;
    TrackId track;
    int64_t start_ns, end_ns;
} Queued;

typedef struct {
    Stream *stream;
    Profile *profile;
    Layout layout;
    PerfFrames frames;
    Pending pending;
    IdVector chain;
    TrieQueue stacks;
    StringTable events; /* an id is a MetricId */
    StringTable tasks;  /* an id is a TrackId */
    KeyTable lanes;     /* of track and metric */
    IntegerVector lane_ends_ns;
    int64_t first_ns, last_ns;
    size_t skipped;
    Buffer scratch;
} Perf;

/* `cycles:uppp` is `cycles`; `sched:sched_switch` has no modifiers. */
static Slice without_modifiers(Slice event)
{
    size_t colon = slice_find_last_byte(event, ':');
    if (colon == NOT_FOUND)
        return event;
    for (size_t i = colon + 1; i < event.size; i++)
        if (!strchr("ukhIGHpPSDWebR", event.data[i]))
            return event;
    return slice_head(event, colon);
}

/* A processor with several kinds of core has a counter for each kind: on Intel, Arm and Apple chips. */
static bool is_core_kind(Slice counter)
{
    return slice_starts(counter, "cpu_") || slice_starts(counter, "armv") ||
           (slice_starts(counter, "apple_") && slice_ends(counter, "_pmu"));
}

/* `cpu_core/cycles/P` and `cpu_atom/cycles:P/` are both `cycles:P`, so that all cores add up. */
static Slice without_core_kind(Slice event, Buffer *scratch)
{
    Slice rest = event, counter = slice_take_until(&rest, '/');
    if (!is_core_kind(counter) || slice_find_byte(rest, '/') == NOT_FOUND)
        return event;
    buffer_truncate(scratch, 0);
    buffer_add(scratch, slice_take_until(&rest, '/'));
    if (rest.size > 0 && !slice_starts(rest, ":"))
        buffer_add_byte(scratch, ':');
    buffer_add(scratch, rest);
    return buffer_slice(scratch);
}

static MetricType type_of(Slice name, bool has_period)
{
    bool is_clock = slice_starts(name, "cpu-clock") || slice_starts(name, "task-clock");
    bool is_cycles = slice_contains(name, "cycles") && !slice_contains(name, "stall");
    return (MetricType){.unit = is_clock && has_period ? UNIT_NANOSECONDS : UNIT_COUNT,
                        .kind = is_clock || is_cycles || name.size == 0 ? KIND_CPU : KIND_OTHER,
                        .counts = COUNTS_EXACT,
                        .kind_guessed = name.size == 0};
}

static MetricId find_metric(Perf *perf, const PerfHeader *header)
{
    Profile *profile = perf->profile;
    MetricId metric = string_table_add(&perf->events, without_core_kind(header->event, &perf->scratch));
    if (metric < profile->metrics.count)
        return metric;
    Slice event = string_table_get(&perf->events, metric), name = without_modifiers(event);
    MetricType type = type_of(name, header->has_period);
    if (name.size == 0)
        name = slice_of(header->has_period ? "weight" : "samples");
    /* `cycles:u` and `cycles:k` must not add up: the later one keeps its modifiers. */
    if (profile_add_metric(profile, name, type) != metric && profile_add_metric(profile, event, type) != metric) {
        buffer_truncate(&perf->scratch, 0);
        buffer_printf(&perf->scratch, "%.*s:%u", (int)name.size, name.data, metric + 1);
        profile_add_metric(profile, buffer_slice(&perf->scratch), type);
    }
    if (profile->metrics.count != metric + 1 || metric == MOST_EVENTS)
        error_set(perf->stream->error, "it has more events than can be told apart, at most %d; record fewer",
                  MOST_EVENTS);
    return (MetricId)profile->metrics.count - 1;
}

static bool is_idle_task(const PerfHeader *header)
{
    return (slice_is(header->comm, "swapper") || slice_starts(header->comm, "swapper/")) &&
           (header->tid.size == 0 || slice_is(header->tid, "0"));
}

static TrackId find_track(Perf *perf, const PerfHeader *header)
{
    Buffer *key = &perf->scratch;
    buffer_truncate(key, 0);
    buffer_add(key, header->tid);
    if (is_idle_task(header)) /* each processor has its own, and all have id 0 */
        buffer_add(key, header->cpu);
    buffer_add_byte(key, ' ');
    buffer_add(key, header->comm);
    TrackId track = string_table_add(&perf->tasks, buffer_slice(key));
    if (track < perf->profile->tracks.count)
        return track;
    Slice name = header->comm;
    /* perf calls a thread whose name it missed `:4301`. */
    if (header->tid.size > 0 &&
        (name.size == 0 || (name.data[0] == ':' && slice_equal(slice_from(name, 1), header->tid)))) {
        buffer_truncate(key, 0);
        buffer_printf(key, "thread %u", track + 1);
        name = buffer_slice(key);
    }
    return profile_add_track(perf->profile, profile_add_thread(perf->profile, name, slice_of("")));
}

/* A sample stands for the period that led up to it, and abuts the one before unless the thread was off the CPU. */
static int64_t span_start(Perf *perf)
{
    const Pending *pending = &perf->pending;
    bool is_clock = perf->profile->metrics.items[pending->metric].type.unit == UNIT_NANOSECONDS;
    int64_t period_ns = is_clock ? time_from_ns(pending->weight) : 0;
    int64_t start_ns = pending->time_ns - period_ns;
    uint32_t lane = key_table_add(&perf->lanes, id_pair(pending->track, pending->metric));
    if (lane == perf->lane_ends_ns.count) {
        VECTOR_PUSH(&perf->lane_ends_ns, pending->time_ns);
        return start_ns;
    }
    int64_t previous_ns = perf->lane_ends_ns.items[lane];
    perf->lane_ends_ns.items[lane] = pending->time_ns;
    bool is_consecutive =
        previous_ns <= pending->time_ns && start_ns - previous_ns <= (is_clock ? period_ns / 2 : LONGEST_GAP_NS);
    return is_consecutive ? previous_ns : start_ns;
}

static void add_sample(void *context, void *item, StackId stack)
{
    const Perf *perf = context;
    Queued *queued = item;
    queued->sample.stack = stack;
    if (perf->layout.has_time)
        profile_add_timed_sample(perf->profile, queued->metric, queued->sample, queued->track, queued->start_ns,
                                 queued->end_ns);
    else
        profile_add_sample(perf->profile, queued->metric, queued->sample);
}

static void finish_sample(Perf *perf, bool lost_callers)
{
    Pending *pending = &perf->pending;
    if (!pending->is_open)
        return;
    pending->is_open = false;
    if (perf->chain.count == 0 && pending->trailing_site != NONE)
        VECTOR_PUSH(&perf->chain, pending->trailing_site);
    Sample sample = {.thread = perf->profile->tracks.items[pending->track].thread,
                     .state = pending->is_idle ? STATE_IDLE : STATE_RUNNING,
                     .truncated = lost_callers || perf_frames_truncated(&perf->frames, &perf->chain),
                     .value = pending->weight,
                     .count = 1};
    Queued queued = {sample, pending->metric, pending->track, .end_ns = pending->time_ns};
    if (perf->layout.has_time) {
        queued.start_ns = span_start(perf);
        perf->first_ns = queued.start_ns < perf->first_ns ? queued.start_ns : perf->first_ns;
        perf->last_ns = queued.end_ns > perf->last_ns ? queued.end_ns : perf->last_ns;
    }
    trie_queue_add(&perf->stacks, perf_frames_path(&perf->frames, &perf->chain), &queued);
    perf->chain.count = 0;
}

static void start_sample(Perf *perf, const PerfHeader *header)
{
    finish_sample(perf, false);
    PerfFrame frame;
    Pending *pending = &perf->pending;
    *pending = (Pending){.is_open = true,
                         .is_idle = is_idle_task(header),
                         .weight = header->has_period ? header->period : 1,
                         .time_ns = time_from_ns(header->time_ns),
                         .trailing_site = NONE};
    pending->metric = find_metric(perf, header);
    pending->track = find_track(perf, header);
    if (perf_parse_trailer(header->trailer, &frame))
        pending->trailing_site = perf_frames_add(&perf->frames, text_cache_key(&perf->frames.lines, header->trailer));
}

static bool parse_own_header(const Perf *perf, Slice line, PerfHeader *header)
{
    const Layout *layout = &perf->layout;
    return layout->has_header && perf_parse_header(line, header) && header->has_time == layout->has_time &&
           (header->event.size > 0) == layout->has_event && (header->tid.size > 0) == layout->has_tid;
}

static inline void add_site(Perf *perf, uint32_t site)
{
    if (!perf->layout.has_header && (!perf->pending.is_open || perf->pending.is_closed_by_blank))
        start_sample(perf, &(PerfHeader){0});
    perf->pending.is_closed_by_blank = false;
    if (perf->pending.is_open)
        VECTOR_PUSH(&perf->chain, site);
    else
        perf->skipped++;
}

static uint32_t last_site(const Perf *perf)
{
    return !perf->pending.is_open ? NONE : perf->chain.count ? VECTOR_LAST(&perf->chain) : perf->pending.trailing_site;
}

static void read_new_line(Perf *perf, HashedText key)
{
    Slice line = key.text;
    PerfHeader header;
    if (reader_is_filler(line))
        perf->pending.is_closed_by_blank = true;
    else if (line.data[0] == '#')
        return;
    else if (parse_own_header(perf, line, &header))
        start_sample(perf, &header);
    else if (perf_is_source_line(line) && last_site(perf) != NONE)
        perf_frames_locate(&perf->frames, last_site(perf), line);
    else if (perf->layout.has_chains && perf_is_frame(line))
        add_site(perf, perf_frames_add(&perf->frames, key));
    else
        perf->skipped++;
}

static void read_line(Perf *perf, HashedText key)
{
    uint32_t site = text_cache_find(&perf->frames.lines, key);
    if (site != NONE)
        add_site(perf, site);
    else
        read_new_line(perf, key);
}

static void prefetch_line(Slice line)
{
    memory_prefetch(line.data);
    memory_prefetch(line.data + line.size / 2);
    memory_prefetch(line.data + line.size);
}

/* Each pass asks for the memory that the next one reads. The bytes of a new line are often in another core's cache. */
static void read_lines(Perf *perf, const HashedText *lines, size_t count)
{
    uint32_t sites[LINES_AT_ONCE];
    for (size_t i = 0; i < count; i++)
        text_cache_prefetch(&perf->frames.lines, lines[i]);
    for (size_t i = 0; i < count; i++) {
        sites[i] = text_cache_find(&perf->frames.lines, lines[i]);
        if (sites[i] != NONE)
            memory_prefetch(&perf->frames.sites.items[sites[i]]);
        else
            prefetch_line(lines[i].text);
    }
    for (size_t i = 0; i < count; i++) {
        if (sites[i] != NONE)
            add_site(perf, sites[i]);
        else
            read_line(perf, lines[i]);
    }
}

/* Reads the whole lines that the stream holds already. */
static void read_buffered_lines(Perf *perf)
{
    HashedText room[LINES_AT_ONCE];
    for (HashedLines lines; !error_is_set(perf->stream->error) &&
                            (lines = stream_hashed_lines(perf->stream, room, COUNT_OF(room))).count > 0;)
        for (size_t start = 0; start < lines.count; start += LINES_AT_ONCE)
            read_lines(perf, lines.items + start,
                       lines.count - start < LINES_AT_ONCE ? lines.count - start : LINES_AT_ONCE);
}

/* --- The end of the file. --- */

static bool is_mid_sample(const Perf *perf)
{
    return perf->layout.has_chains && perf->pending.is_open && !perf->pending.is_closed_by_blank;
}

static bool starts_like_header(const Perf *perf, Slice line)
{
    line = slice_trim(line);
    for (size_t i = 0; i < perf->profile->threads.count; i++) {
        Slice name = profile_string(perf->profile, perf->profile->threads.items[i].name);
        if (name.size > 0 && slice_equal(slice_head(line, name.size), slice_head(name, line.size)))
            return true;
    }
    return false;
}

static bool is_whole_frame(const Perf *perf, const PerfFrame *frame)
{
    return perf->layout.has_dso ? perf_is_dso(frame->dso) : frame->symbol.size > 0;
}

/* Whether a last line that has no line end is the start of a longer one. */
static bool is_partial(const Perf *perf, Slice line)
{
    PerfHeader header;
    PerfFrame frame;
    if (parse_own_header(perf, line, &header))
        return perf->layout.has_chains || !perf_parse_trailer(header.trailer, &frame) || !is_whole_frame(perf, &frame);
    if (text_cache_find_text(&perf->frames.lines, line) != NONE || perf_is_source_line(line))
        return false;
    if (is_mid_sample(perf) && perf_parse_frame(line, &frame))
        return !is_whole_frame(perf, &frame);
    return (is_mid_sample(perf) && line.size > 0 && is_blank(line.data[0])) || starts_like_header(perf, line);
}

/* A file may lack its last blank line. It was cut if the outermost frame has always had a caller before. */
static bool lost_callers(const Perf *perf)
{
    if (!is_mid_sample(perf) || perf->chain.count == 0)
        return false;
    const PerfSite *site = &perf->frames.sites.items[VECTOR_LAST(&perf->chain)];
    return site->had_caller && !site->was_outermost;
}

static void finish_file(Perf *perf, bool is_cut)
{
    is_cut |= perf->stream->cut_short || (is_mid_sample(perf) && last_site(perf) == NONE);
    if (is_cut && is_mid_sample(perf))
        perf->pending.is_open = false;
    if (is_cut || lost_callers(perf))
        reader_warn_cut_short(perf->profile);
    finish_sample(perf, lost_callers(perf));
    trie_queue_finish(&perf->stacks);
    reader_warn_skipped(perf->profile, perf->skipped);
    Run *run = profile_current_run(perf->profile);
    run->has_clock = perf->layout.has_time;
    run->duration_ns = perf->last_ns > perf->first_ns ? (double)perf->last_ns - (double)perf->first_ns : 0;
}

static void read_perf(Stream *stream, Profile *profile)
{
    Perf perf = {.stream = stream, .profile = profile, .frames.profile = profile, .first_ns = INT64_MAX};
    perf.stacks = (TrieQueue){&profile->stacks, stream->executor, sizeof(Queued), add_sample, .context = &perf};
    stream->wants_hashed_lines = true;
    find_layout(slice_head(stream_peek(stream, SNIFF_BYTES), SNIFF_BYTES), &perf.layout);
    bool is_cut = false;
    for (Slice line; !error_is_set(stream->error) && stream_line(stream, &line);) {
        is_cut = stream->last_line_open && (stream->cut_short || is_partial(&perf, line));
        if (!is_cut)
            read_line(&perf, text_cache_key(&perf.frames.lines, line));
        read_buffered_lines(&perf);
    }
    finish_file(&perf, is_cut);
    perf_frames_release(&perf.frames);
    VECTOR_RELEASE(&perf.chain);
    string_table_release(&perf.events);
    string_table_release(&perf.tasks);
    key_table_release(&perf.lanes);
    VECTOR_RELEASE(&perf.lane_ends_ns);
    buffer_release(&perf.scratch);
}

const Reader PERF_READER = {.name = "perf", .syntax = SYNTAX_TEXT, .sniff = sniff, .read = read_perf};
