#include "model/finish.h"

#include <math.h>

#include "base/limits.h"

int64_t time_from_ns(double nanoseconds)
{
    static const double LATEST = 0x1p62 - 1024;
    if (isnan(nanoseconds))
        return 0;
    double held = nanoseconds > LATEST ? LATEST : nanoseconds < -LATEST ? -LATEST : nanoseconds;
    return (int64_t)(held + (held < 0 ? -0.5 : 0.5));
}

static bool is_too_deep(const Profile *profile)
{
    size_t count = profile_stack_count(profile);
    if (count <= LIMIT_DEPTH)
        return false;
    uint32_t *depths = memory_alloc(count, sizeof *depths);
    bool too_deep = false;
    for (StackId stack = 0; stack < count && !too_deep; stack++) {
        StackId caller = profile_caller(profile, stack);
        depths[stack] = caller == NONE ? 1 : depths[caller] + 1;
        too_deep = depths[stack] > LIMIT_DEPTH;
    }
    memory_free(depths);
    return too_deep;
}

/* What orders a span or a marker; `row` breaks ties, and so keeps the file's order. */
typedef struct {
    int64_t start_ns;
    TrackId track;
    uint32_t row;
} SortKey;

static int compare_keys(const void *left, const void *right)
{
    const SortKey *a = left, *b = right;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    return compare_numbers(a->row, b->row);
}

static SortKey span_key(const void *rows, uint32_t row)
{
    const Span *span = (const Span *)rows + row;
    return (SortKey){span->start_ns, span->track, row};
}

static SortKey marker_key(const void *rows, uint32_t row)
{
    const Marker *marker = (const Marker *)rows + row;
    return (SortKey){marker->start_ns, marker->track, row};
}

typedef SortKey SortKeyOf(const void *rows, uint32_t row);

static bool is_sorted(const void *rows, size_t count, SortKeyOf *key_of)
{
    for (uint32_t row = 1; row < count; row++) {
        SortKey a = key_of(rows, row - 1), b = key_of(rows, row);
        if (a.track != b.track ? a.track > b.track : a.start_ns > b.start_ns)
            return false;
    }
    return true;
}

/* Markers are mostly in order, but one that encloses others is written after them. Only those are sorted, and then
 * merged back in from the end. */
static void sort_nearly_sorted(SortKey *keys, size_t count)
{
    VECTOR(SortKey) late = {0};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || keys[kept - 1].start_ns <= keys[i].start_ns)
            keys[kept++] = keys[i];
        else
            VECTOR_PUSH(&late, keys[i]);
    }
    VECTOR_SORT(&late, compare_keys);
    while (late.count > 0) {
        bool takes_kept = kept > 0 && compare_keys(&keys[kept - 1], &VECTOR_LAST(&late)) > 0;
        keys[--count] = takes_kept ? keys[--kept] : late.items[--late.count];
    }
    VECTOR_RELEASE(&late);
}

/* Deals the rows out to their tracks, and sorts each by time. */
static SortKey *sorted_keys(const void *rows, size_t count, size_t tracks, SortKeyOf *key_of)
{
    SortKey *keys = memory_alloc(count, sizeof *keys);
    size_t *ends = memory_zeroed(tracks + 1, sizeof *ends);
    for (uint32_t row = 0; row < count; row++)
        ends[key_of(rows, row).track + 1]++;
    for (size_t track = 1; track < tracks; track++)
        ends[track] += ends[track - 1];
    for (uint32_t row = 0; row < count; row++) {
        SortKey key = key_of(rows, row);
        keys[ends[key.track]++] = key;
    }
    for (size_t track = 0, first = 0; track < tracks; first = ends[track++])
        sort_nearly_sorted(keys + first, ends[track] - first);
    memory_free(ends);
    return keys;
}

static void sort_timeline(void *rows, size_t count, size_t row_size, size_t tracks, SortKeyOf *key_of)
{
    if (is_sorted(rows, count, key_of))
        return;
    SortKey *keys = sorted_keys(rows, count, tracks, key_of);
    char *unsorted = memcpy(memory_alloc(count, row_size), rows, count * row_size);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)rows + i * row_size, unsorted + keys[i].row * row_size, row_size);
    memory_free(unsorted);
    memory_free(keys);
}

static bool has_weight(const Metric *metric)
{
    for (size_t i = 0; i < metric->samples.count; i++)
        if (metric->samples.items[i].value != 0)
            return true;
    return false;
}

/* Falls back on another metric when the file's own default is empty, as a heap's live bytes may be. */
static bool settle_default_metric(Profile *profile)
{
    if (profile->default_metric < profile->metrics.count &&
        has_weight(&profile->metrics.items[profile->default_metric]))
        return true;
    for (MetricId id = (MetricId)profile->metrics.count; id-- > 0;) {
        if (has_weight(&profile->metrics.items[id])) {
            profile->default_metric = id;
            return true;
        }
    }
    return false;
}

bool profile_lose_samples(Profile *profile, size_t lost, size_t total)
{
    if (lost == 0)
        return true;
    /* With as much damage as data, what is left says nothing of the program. */
    if (lost >= total - lost || lost > total)
        return false;
    profile_current_run(profile)->lost_samples = true;
    profile_warn(profile, "lost-samples", lost, "Some samples are damaged, and count towards no function.");
    return true;
}

bool profile_finish(Profile *profile, Error *error)
{
    if (!profile_lose_samples(profile, profile->bad_weights, profile->weights))
        return FAIL(error, "a sample's weight is negative, too large or not a number; record the profile again");
    if (!settle_default_metric(profile))
        return FAIL(error, "it holds no samples; record again while the program is under load");
    if (is_too_deep(profile))
        return FAIL(error, "a stack is deeper than the limit of %d frames; check the file", LIMIT_DEPTH);

    int64_t start_ns = INT64_MAX;
    for (size_t i = 0; i < profile->metrics.count; i++) {
        Metric *metric = &profile->metrics.items[i];
        sort_timeline(metric->spans.items, metric->spans.count, sizeof(Span), profile->tracks.count, span_key);
        for (size_t at = 0; at < metric->spans.count; at++)
            if (metric->spans.items[at].start_ns < start_ns)
                start_ns = metric->spans.items[at].start_ns;
    }
    profile_current_run(profile)->start_ns = start_ns == INT64_MAX ? 0 : start_ns;
    sort_timeline(profile->markers.items, profile->markers.count, sizeof(Marker), profile->tracks.count, marker_key);
    return true;
}
