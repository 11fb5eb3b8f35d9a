#include "formats/firefox/vernier_wall.h"

#include <math.h>

#include "formats/common/spacing.h"
#include "formats/firefox/firefox_rows.h"
#include "model/finish.h"

/* Vernier's default, for a recording too short to show its own. */
static const double DEFAULT_TICK_NS = 500e3;

/* A marker of the collector's: a pause, or an instant. */
typedef struct {
    Marker marker;
    uint32_t thread, row; /* where it was found */
    uint32_t owner;       /* the thread that was running; NONE until known */
    int64_t owner_since_ns;
} GcEvent;

typedef struct {
    const FirefoxFile *file;
    Profile *profile;
    MetricId metric;
    double tick_ns;
    int64_t end_ns;            /* of the recording */
    StringId running, stalled; /* markers' names; NONE if there is no such marker */
    VECTOR(GcEvent) events;
    size_t last_found;
} Timeline;

static size_t sample_count(const FirefoxTables *thread)
{
    return thread->ids[COLUMN_SAMPLE_STACK].count;
}

static int64_t sample_time(const FirefoxTables *thread, size_t row)
{
    return firefox_time_ns(thread, COLUMN_SAMPLE_TIME, row);
}

static double sample_ticks(const FirefoxTables *thread, size_t row)
{
    return firefox_number(thread, COLUMN_SAMPLE_WEIGHT, row, 1);
}

static double estimate_tick(const FirefoxFile *file)
{
    Spacing spacing = {0};
    for (size_t i = 0; i < file->threads.count; i++) {
        const FirefoxTables *thread = &file->threads.items[i];
        for (size_t row = 1; row < sample_count(thread); row++)
            if (sample_ticks(thread, row - 1) >= 1)
                spacing_add(&spacing, (double)(sample_time(thread, row) - sample_time(thread, row - 1)) /
                                          sample_ticks(thread, row - 1));
    }
    return spacing_median(&spacing, DEFAULT_TICK_NS);
}

/* When the thread's last sample ends, going by its ticks. The more of them there are, the further off this is. */
static int64_t guess_end(const FirefoxTables *thread, double tick_ns)
{
    size_t last = sample_count(thread) - 1;
    return time_from_ns((double)sample_time(thread, last) + sample_ticks(thread, last) * tick_ns);
}

static int64_t latest_time(const FirefoxTables *thread)
{
    int64_t latest_ns = sample_time(thread, sample_count(thread) - 1);
    for (size_t row = 0; row < thread->ids[COLUMN_MARKER_NAME].count; row++) {
        int64_t end_ns = firefox_marker_end_ns(thread, row);
        latest_ns = end_ns > latest_ns ? end_ns : latest_ns;
    }
    return latest_ns;
}

/* A wait gets its marker, with a stack, when it ends. */
static bool woke_after(const FirefoxFile *file, const FirefoxTables *thread, int64_t time_ns)
{
    for (size_t row = 0; row < thread->ids[COLUMN_MARKER_NAME].count; row++) {
        if (firefox_marker_end_ns(thread, row) <= time_ns)
            continue;
        Marker marker = firefox_marker(file, thread, row);
        if (marker.stack != NONE && marker.start_ns <= time_ns)
            return true;
    }
    return false;
}

/* The file does not say when the recording ended, but all threads tick together until then. One that woke from its last
 * sample, and so has a marker for that wait, shows the end to within a tick. Failing that, the last sample with the
 * fewest ticks is the best guess. */
static int64_t find_recording_end(const FirefoxFile *file, double tick_ns)
{
    int64_t latest_ns = INT64_MIN, guess_ns = INT64_MIN;
    double fewest_ticks = INFINITY;
    for (size_t i = 0; i < file->threads.count; i++) {
        const FirefoxTables *thread = &file->threads.items[i];
        if (sample_count(thread) == 0)
            continue;
        size_t last = sample_count(thread) - 1;
        int64_t seen_ns = latest_time(thread);
        latest_ns = seen_ns > latest_ns ? seen_ns : latest_ns;
        bool woke = firefox_sample(file, thread, COLUMN_SAMPLE_STACK, last).state == STATE_WAITING &&
                    woke_after(file, thread, sample_time(thread, last));
        double ticks = woke ? 0 : sample_ticks(thread, last);
        if (!(thread->ended_ms > 0) && ticks < fewest_ticks) {
            fewest_ticks = ticks;
            guess_ns = woke ? seen_ns : guess_end(thread, tick_ns);
        }
    }
    return guess_ns > latest_ns ? guess_ns : latest_ns;
}

static int64_t last_sample_end(const Timeline *timeline, const FirefoxTables *thread)
{
    if (sample_ticks(thread, sample_count(thread) - 1) <= 1)
        return guess_end(thread, timeline->tick_ns);
    return thread->ended_ms > 0 ? time_from_ns(thread->ended_ms * 1e6) : timeline->end_ns;
}

static int compare_times(const GcEvent *a, const GcEvent *b)
{
    if (a->marker.start_ns != b->marker.start_ns)
        return a->marker.start_ns < b->marker.start_ns ? -1 : 1;
    return compare_numbers(a->marker.name, b->marker.name);
}

static int compare_by_time(const void *left, const void *right)
{
    const GcEvent *a = left, *b = right;
    int order = compare_times(a, b);
    return order                    ? order
           : a->thread != b->thread ? compare_numbers(a->thread, b->thread)
                                    : compare_numbers(a->row, b->row);
}

static int compare_by_owner(const void *left, const void *right)
{
    const GcEvent *a = left, *b = right;
    return a->owner != b->owner ? compare_numbers(a->owner, b->owner) : compare_times(a, b);
}

/* Such markers only repeat the samples' states. */
static bool repeats_state(const Timeline *timeline, StringId name)
{
    return name == timeline->running || name == timeline->stalled;
}

/* Each thread's copy of the collector's is counted, so this is a few too many. */
static size_t count_markers(const Timeline *timeline)
{
    size_t count = 0;
    for (size_t i = 0; i < timeline->file->threads.count; i++) {
        const FirefoxTables *thread = &timeline->file->threads.items[i];
        for (size_t row = 0; row < thread->ids[COLUMN_MARKER_NAME].count; row++)
            count += !repeats_state(timeline, firefox_string(timeline->file, thread, COLUMN_MARKER_NAME, row));
    }
    return count;
}

/* Adds the ordinary markers, and sets aside one copy of the collector's, in time order. */
static void add_markers(Timeline *timeline)
{
    profile_expect_markers(timeline->profile, count_markers(timeline));
    for (uint32_t i = 0; i < timeline->file->threads.count; i++) {
        const FirefoxTables *thread = &timeline->file->threads.items[i];
        for (uint32_t row = 0; row < thread->ids[COLUMN_MARKER_NAME].count; row++) {
            if (repeats_state(timeline, firefox_string(timeline->file, thread, COLUMN_MARKER_NAME, row)))
                continue;
            Marker marker = firefox_marker(timeline->file, thread, row);
            Slice name = profile_string(timeline->profile, marker.name);
            if (slice_is(name, "GC pause") || slice_is(name, "GC start") || slice_starts(name, "GC end "))
                VECTOR_PUSH(&timeline->events, (GcEvent){marker, i, row, NONE, INT64_MIN});
            else
                firefox_add_marker(timeline->profile, marker, thread, row);
        }
    }
    VECTOR_SORT(&timeline->events, compare_by_time);
    GcEvent *events = timeline->events.items;
    size_t kept = 0;
    for (size_t i = 0; i < timeline->events.count; i++)
        if (kept == 0 || compare_times(&events[kept - 1], &events[i]) != 0)
            events[kept++] = events[i];
    timeline->events.count = kept;
}

/* The first event from `time_ns` on, or else the last. Times mostly come in order, so it is usually the same again. */
static GcEvent *find_event(Timeline *timeline, int64_t time_ns)
{
    GcEvent *first = timeline->events.items, *event = first + timeline->last_found;
    if (event->marker.start_ns >= time_ns && (event == first || event[-1].marker.start_ns < time_ns))
        return event;
    event = first;
    for (size_t left = timeline->events.count; left > 1; left -= left / 2)
        event += event[left / 2 - 1].marker.start_ns < time_ns ? left / 2 : 0;
    timeline->last_found = (size_t)(event - first);
    return event;
}

/* Tells the first event from `time_ns` on that this thread held the interpreter lock then. */
static void note_running(Timeline *timeline, uint32_t thread, int64_t time_ns)
{
    GcEvent *event = find_event(timeline, time_ns);
    if (event->marker.start_ns >= time_ns && time_ns > event->owner_since_ns) {
        event->owner = thread;
        event->owner_since_ns = time_ns;
    }
}

/* An event belongs to the thread that was last seen to run before it. Leaves them in order of owner, then time. */
static void find_owners(Timeline *timeline)
{
    const FirefoxFile *file = timeline->file;
    uint32_t owner = NONE;
    for (uint32_t i = 0; i < file->threads.count && timeline->events.count > 0; i++) {
        const FirefoxTables *thread = &file->threads.items[i];
        if (sample_count(thread) == 0)
            continue;
        owner = owner == NONE ? i : owner;
        for (size_t row = 0; row < sample_count(thread); row++)
            if (firefox_sample(file, thread, COLUMN_SAMPLE_STACK, row).state == STATE_RUNNING)
                note_running(timeline, i, sample_time(thread, row));
        for (size_t row = 0; row < thread->ids[COLUMN_MARKER_NAME].count; row++)
            if (firefox_string(file, thread, COLUMN_MARKER_NAME, row) == timeline->running)
                note_running(timeline, i, firefox_time_ns(thread, COLUMN_MARKER_START, row));
    }
    for (size_t i = 0; i < timeline->events.count; i++) {
        GcEvent *event = &timeline->events.items[i];
        owner = event->owner = event->owner == NONE ? owner : event->owner;
    }
    VECTOR_SORT(&timeline->events, compare_by_owner);
}

/* Adds the part of a sample from `*now_ns` to `end_ns`. Its count goes with the first part. */
static void add_part(const Timeline *timeline, TrackId track, Sample *sample, int64_t *now_ns, int64_t end_ns)
{
    int64_t start_ns = *now_ns;
    *now_ns = end_ns > start_ns ? end_ns : start_ns;
    sample->value = (double)(*now_ns - start_ns);
    if (sample->value != 0 || sample->count != 0)
        profile_add_timed_sample(timeline->profile, timeline->metric, *sample, track, start_ns, *now_ns);
    sample->count = 0;
}

/* What ran into a pause during this sample. A thread that was last seen waiting has woken since, and its next sample
 * is the better witness. */
static Sample paused_sample(const FirefoxFile *file, const FirefoxTables *thread, size_t row)
{
    Sample sample = firefox_sample(file, thread, COLUMN_SAMPLE_STACK, row);
    Sample next = firefox_sample(file, thread, COLUMN_SAMPLE_STACK, row + 1);
    if (sample.state != STATE_RUNNING && next.state == STATE_RUNNING && next.stack != NONE)
        sample = next;
    sample.state = STATE_GC;
    return sample;
}

/* `next` is the first event that no earlier thread owns. */
static void add_thread(const Timeline *timeline, uint32_t index, size_t *next)
{
    const FirefoxTables *thread = &timeline->file->threads.items[index];
    int64_t now_ns = sample_time(thread, 0);
    for (size_t row = 0; row < sample_count(thread); row++) {
        Sample sample = firefox_sample(timeline->file, thread, COLUMN_SAMPLE_STACK, row);
        sample.count = sample_ticks(thread, row);
        bool is_last = row + 1 == sample_count(thread);
        int64_t end_ns = is_last ? last_sample_end(timeline, thread) : sample_time(thread, row + 1);
        for (; *next < timeline->events.count; ++*next) {
            GcEvent event = timeline->events.items[*next];
            if (event.owner != index || (event.marker.start_ns >= end_ns && !is_last))
                break;
            Sample pause = paused_sample(timeline->file, thread, row);
            if (event.marker.end_ns > event.marker.start_ns) {
                int64_t start_ns = event.marker.start_ns;
                add_part(timeline, thread->track, &sample, &now_ns, start_ns < end_ns ? start_ns : end_ns);
                add_part(timeline, thread->track, &pause, &start_ns, event.marker.end_ns);
                now_ns = start_ns > now_ns ? start_ns : now_ns;
            }
            event.marker.track = thread->track;
            event.marker.stack = pause.stack;
            firefox_add_marker(timeline->profile, event.marker, &timeline->file->threads.items[event.thread],
                               event.row);
        }
        add_part(timeline, thread->track, &sample, &now_ns, end_ns);
    }
}

void vernier_add_wall_time(const FirefoxFile *file, Stream *stream, Profile *profile)
{
    MetricType type = {.unit = UNIT_NANOSECONDS, .kind = KIND_WALL, .counts = COUNTS_EXACT};
    Timeline timeline = {.file = file,
                         .profile = profile,
                         .metric = profile_add_metric(profile, slice_of("wall"), type),
                         .tick_ns = estimate_tick(file),
                         .running = string_table_find(&profile->strings, slice_of("Thread Running")),
                         .stalled = string_table_find(&profile->strings, slice_of("Thread Stalled"))};
    timeline.end_ns = find_recording_end(file, timeline.tick_ns);
    add_markers(&timeline);
    find_owners(&timeline);
    size_t next_event = 0, spans = 2 * timeline.events.count;
    for (size_t i = 0; i < file->threads.count; i++)
        spans += sample_count(&file->threads.items[i]);
    profile_expect_spans(profile, timeline.metric, spans);
    for (uint32_t i = 0; i < file->threads.count && stream_ok(stream); i++)
        add_thread(&timeline, i, &next_event);
    VECTOR_RELEASE(&timeline.events);
    profile_current_run(profile)->has_states = true;
}
