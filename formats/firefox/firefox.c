/* The Firefox Profiler's processed JSON, from Firefox or samply, and from Vernier, which uses the same tables.
 *
 *     {"meta":{"product":"Ruby/Vernier","preprocessedProfileVersion":48},"threads":[{"samples":{"stack":[... */
#include "formats/firefox/firefox_file.h"
#include "formats/firefox/firefox_rows.h"
#include "formats/firefox/vernier_wall.h"
#include "model/finish.h"

static bool sniff_firefox(Slice head)
{
    return reader_has_key(head, "preprocessedProfileVersion") || reader_has_key(head, "funcTable");
}

static bool sniff_vernier(Slice head)
{
    return slice_contains(head, "Vernier\"") && sniff_firefox(head);
}

/* Vernier names a thread that has no name "pool.rb:323 (3520)", with an object id that changes on every run. */
static Slice without_object_id(Slice name)
{
    size_t opening = slice_find_last(name, slice_of(" ("));
    Slice id = slice_from(name, opening == NOT_FOUND ? name.size : opening + 2);
    uint64_t number;
    return slice_cut_suffix(&id, ")") && slice_to_unsigned(id, &number) ? slice_head(name, opening) : name;
}

static void add_track(const FirefoxFile *file, size_t index, Profile *profile)
{
    FirefoxTables *thread = &file->threads.items[index];
    Slice name = profile_string(profile, thread->name);
    ThreadId id = reader_add_thread(profile, file->is_vernier ? without_object_id(name) : name,
                                    profile_string(profile, thread->process), index + 1);
    thread->track = profile_add_track(profile, id);
}

/* Adds a table whose order says nothing: a row is one observation. */
static void add_untimed(const FirefoxFile *file, const FirefoxTables *thread, FirefoxColumn stacks,
                        FirefoxColumn weights, const char *name, MetricType type, Profile *profile)
{
    if (thread->ids[stacks].count == 0)
        return;
    MetricId metric = profile_add_metric(profile, slice_of(name), type);
    for (size_t row = 0; row < thread->ids[stacks].count; row++) {
        Sample sample = firefox_sample(file, thread, stacks, row);
        sample.thread = profile->tracks.items[thread->track].thread;
        sample.state = STATE_RUNNING;
        sample.value = firefox_number(thread, weights, row, 1);
        sample.count = 1;
        profile_add_sample(profile, metric, sample);
    }
}

static void add_vernier_samples(const FirefoxFile *file, Stream *stream, Profile *profile)
{
    const FirefoxTables *thread = file->threads.items;
    /* Before 1.1 only the thread's name tells that weights are bytes. */
    if (file->threads.count == 1 &&
        (thread->weight == WEIGHT_BYTES || slice_is(profile_string(profile, thread->name), "retained memory")))
        add_untimed(file, thread, COLUMN_SAMPLE_STACK, COLUMN_SAMPLE_WEIGHT, "retained",
                    (MetricType){.unit = UNIT_BYTES, .kind = KIND_HEAP, .counts = COUNTS_EXACT}, profile);
    else
        vernier_add_wall_time(file, stream, profile);
}

/* A sample during which the thread used no processor time. A thread's first has nothing to be compared with. */
static bool is_off_cpu(const FirefoxTables *thread, size_t row)
{
    return row > 0 && firefox_number(thread, COLUMN_SAMPLE_CPU, row, 1) == 0;
}

/* Writers that cannot measure processor time write zeros for it. */
static bool tells_waiting(const FirefoxFile *file)
{
    bool on_cpu = false, off_cpu = false;
    for (size_t i = 0; i < file->threads.count; i++) {
        const FirefoxTables *thread = &file->threads.items[i];
        for (size_t row = 0; row < thread->ids[COLUMN_SAMPLE_STACK].count; row++) {
            on_cpu |= firefox_number(thread, COLUMN_SAMPLE_CPU, row, 0) > 0;
            off_cpu |= is_off_cpu(thread, row);
        }
    }
    return on_cpu && off_cpu;
}

/* A sample stands for the time up to its timestamp: samply gives a whole wait the time of its end. */
static void add_timed(const FirefoxFile *file, const FirefoxTables *thread, Profile *profile)
{
    bool has_states = profile_current_run(profile)->has_states, is_traced = thread->weight == WEIGHT_MILLISECONDS;
    MetricType type = {.unit = UNIT_NANOSECONDS,
                       .kind = has_states ? KIND_WALL : KIND_CPU,
                       .counts = is_traced ? COUNTS_UNKNOWN : COUNTS_EXACT,
                       .kind_guessed = !has_states};
    MetricId metric = profile_add_metric(profile, slice_of(is_traced ? "traced" : has_states ? "wall" : "time"), type);
    double unit_ns = 1e6 * (is_traced ? 1 : file->interval_ms);
    for (size_t row = 0; row < thread->ids[COLUMN_SAMPLE_STACK].count; row++) {
        Sample sample = firefox_sample(file, thread, COLUMN_SAMPLE_STACK, row);
        sample.count = firefox_number(thread, COLUMN_SAMPLE_WEIGHT, row, 1);
        sample.value = sample.count * unit_ns;
        if (has_states && sample.state == STATE_RUNNING && is_off_cpu(thread, row))
            sample.state = STATE_WAITING;
        int64_t end_ns = firefox_time_ns(thread, COLUMN_SAMPLE_TIME, row);
        int64_t previous_ns = row ? firefox_time_ns(thread, COLUMN_SAMPLE_TIME, row - 1) : 0;
        bool follows = row > 0 && (double)(end_ns - previous_ns) < sample.value + unit_ns;
        int64_t start_ns = follows ? previous_ns : time_from_ns((double)end_ns - sample.value);
        profile_add_timed_sample(profile, metric, sample, thread->track, start_ns, end_ns);
    }
}

static void add_firefox_samples(const FirefoxFile *file, Stream *stream, Profile *profile)
{
    if (!(file->interval_ms > 0))
        reader_refuse_damaged(stream, "meta.interval does not say how long a sample is");
    profile_current_run(profile)->has_states = tells_waiting(file);
    for (size_t i = 0; i < file->threads.count && stream_ok(stream); i++) {
        const FirefoxTables *thread = &file->threads.items[i];
        if (thread->weight == WEIGHT_BYTES)
            add_untimed(file, thread, COLUMN_SAMPLE_STACK, COLUMN_SAMPLE_WEIGHT, "bytes",
                        (MetricType){.unit = UNIT_BYTES, .kind = KIND_ALLOC, .kind_guessed = true}, profile);
        else if (thread->ids[COLUMN_SAMPLE_STACK].count > 0)
            add_timed(file, thread, profile);
        for (size_t row = 0; row < thread->ids[COLUMN_MARKER_NAME].count; row++)
            firefox_add_marker(profile, firefox_marker(file, thread, row), thread, row);
    }
}

static void add_file(FirefoxFile *file, Stream *stream, Profile *profile)
{
    size_t lost = 0, samples = 0;
    for (size_t i = 0; i < file->threads.count && stream_ok(stream); i++) {
        add_track(file, i, profile);
        lost += firefox_damaged_samples(file, &file->threads.items[i]);
        samples += file->threads.items[i].ids[COLUMN_SAMPLE_STACK].count;
    }
    reader_lose_samples(stream, profile, lost, samples,
                        "a stack refers to a row that is not there, or does not come after its caller");
    if (!stream_ok(stream))
        return;
    profile_current_run(profile)->format = file->is_vernier ? "vernier" : "firefox";
    profile_current_run(profile)->runtime = file->is_vernier ? "ruby" : file->is_python ? "python" : NULL;
    if (file->is_vernier)
        add_vernier_samples(file, stream, profile);
    else
        add_firefox_samples(file, stream, profile);
    reader_set_clock(profile);
    profile_current_run(profile)->recorded_ns = reader_date(file->start_ms * 1e6);

    /* Vernier notes every Nth object, and does not say what N is. */
    MetricType type = {.unit = file->is_vernier ? UNIT_COUNT : UNIT_BYTES, .kind = KIND_ALLOC, .counts = COUNTS_EXACT};
    for (size_t i = 0; i < file->threads.count; i++)
        add_untimed(file, &file->threads.items[i], COLUMN_ALLOCATION_STACK, COLUMN_ALLOCATION_WEIGHT, "allocations",
                    type, profile);
}

static void read_firefox(Stream *stream, Profile *profile)
{
    FirefoxFile file = {0};
    if (firefox_file_read(&file, stream, profile))
        add_file(&file, stream, profile);
    firefox_file_release(&file);
}

const Reader VERNIER_READER = {.name = "vernier", .syntax = SYNTAX_JSON, .sniff = sniff_vernier, .read = read_firefox};
const Reader FIREFOX_READER = {.name = "firefox", .syntax = SYNTAX_JSON, .sniff = sniff_firefox, .read = read_firefox};
