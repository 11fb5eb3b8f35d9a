/* Building a profile, and finishing it. */
#include <math.h>

#include "base/limits.h"
#include "model/finish.h"
#include "tests/support/made_profiles.h"

static void assert_unfinished(Profile *profile, const char *cause)
{
    Error error = {0};
    assert_false(profile_finish(profile, &error));
    assert_contains(error_text(&error), cause);
    error_release(&error);
    profile_release(profile);
}

TEST(position_tells_functions_apart_only_with_a_column)
{
    Profile profile = made_profile("wall", WALL_TIME);
    Slice name = slice_of("f");
    assert_int_equal(profile_add_function(&profile, &(FunctionText){name, .line = 9}), 0);
    assert_int_equal(profile_add_function(&profile, &(FunctionText){name, .line = 4}), 0);
    assert_int_equal(profile.functions.items[0].line, 4);
    assert_int_equal(profile_add_function(&profile, &(FunctionText){name, .line = 4, .column = 1}), 1);
    assert_int_equal(profile_add_function(&profile, &(FunctionText){name, .line = 5, .column = 1}), 2);
    assert_int_equal(profile_add_function(&profile, &(FunctionText){name, .file = name}), 3);
    profile_release(&profile);
}

TEST(equal_samples_and_warnings_add_up)
{
    Profile profile = made_profile("wall", WALL_TIME);
    Sample sample = {.stack = made_stack(&profile, "a"), .value = 2, .count = 1};
    profile_add_sample(&profile, 0, sample);
    assert_int_equal(profile_add_sample(&profile, 0, sample), 0);
    sample.state = STATE_WAITING;
    assert_int_equal(profile_add_sample(&profile, 0, sample), 1);
    assert_near(profile.metrics.items[0].samples.items[0].value, 4, 0);
    profile_warn(&profile, "x", 2, "One.");
    profile_warn(&profile, "x", 3, "One.");
    profile_warn(&profile, "y", 0, "Two.");
    assert_int_equal(profile.warnings.count, 1);
    assert_int_equal(warning_count(&profile, "x"), 5);
    profile_release(&profile);
}

TEST(bad_weights_are_refused)
{
    const double weights[] = {-1, NAN, INFINITY, 1e300};
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        Profile profile = made_profile("wall", WALL_TIME);
        made_span(&profile, made_track(&profile, ""), "a", 0, 1);
        profile_add_sample(&profile, 0, (Sample){.stack = NONE, .value = weights[i]});
        assert_unfinished(&profile, "weight");
    }
    Profile delta = made_profile("delta", (MetricType){.is_signed = true});
    made_span(&delta, made_track(&delta, ""), "a", 5, 0);
    made_finish(&delta);
    assert_stacks(&delta, "a -5\n");
    profile_release(&delta);
}

TEST(an_empty_default_metric_gives_way)
{
    Profile profile = made_profile("live", WALL_TIME), empty = made_profile("live", WALL_TIME);
    profile_add_sample(&profile, profile_add_metric(&profile, slice_of("all"), WALL_TIME),
                       (Sample){.stack = NONE, .value = 1});
    made_finish(&profile);
    assert_int_equal(profile.default_metric, 1);
    profile_release(&profile);
    assert_unfinished(&empty, "no samples");
}

TEST(depth_is_limited)
{
    Profile profile = made_profile("wall", WALL_TIME);
    made_span(&profile, made_track(&profile, ""), "a", 0, 1);
    for (StackId stack = 0; stack + 1 < LIMIT_DEPTH;)
        stack = profile_add_stack(&profile, stack, 0);
    made_stack(&profile, "b");
    made_finish(&profile);
    profile_add_stack(&profile, LIMIT_DEPTH - 1, 0);
    assert_unfinished(&profile, "deeper than the limit");
}

TEST(the_timeline_is_sorted_by_track_and_time)
{
    Profile profile = made_profile("wall", WALL_TIME);
    TrackId tracks[] = {made_track(&profile, "a"), made_track(&profile, "b"), made_track(&profile, "a")};
    uint64_t seed = 2;
    for (int i = 0; i < 300; i++) {
        int64_t start_ns = i == 200 ? 7 : 10 + testing_random(&seed, 50);
        TrackId track = tracks[testing_random(&seed, 3)];
        made_span(&profile, track, "f", start_ns, start_ns + 1);
        profile_add_marker(&profile, (Marker){start_ns, 1000 + i, track, .stack = NONE}, NULL, 0);
    }
    made_finish(&profile);
    const Span *spans = profile.metrics.items[0].spans.items;
    for (size_t i = 1; i < 300; i++) {
        assert_true(spans[i - 1].track < spans[i].track ||
                    (spans[i - 1].track == spans[i].track && spans[i - 1].start_ns <= spans[i].start_ns));
        assert_true(profile.markers.items[i].track == spans[i].track &&
                    profile.markers.items[i].start_ns == spans[i].start_ns);
        /* Those that start together keep the file's order. */
        const Marker *marker = &profile.markers.items[i];
        assert_true(marker[-1].track != marker->track || marker[-1].start_ns != marker->start_ns ||
                    marker[-1].end_ns < marker->end_ns);
    }
    assert_int_equal(profile.runs.items[0].start_ns, 7);
    profile_release(&profile);
}

TEST(past_its_cap_the_timeline_goes_and_the_weights_stay)
{
    Profile profile = made_profile("wall", WALL_TIME);
    TrackId track = made_track(&profile, "");
    assert_true(profile_extend_timeline(&profile, TIMELINE_LIMIT - 2));
    profile_add_marker(&profile, (Marker){.stack = NONE}, NULL, 0);
    made_span(&profile, track, "a", 0, 1);
    assert_int_equal(profile.metrics.items[0].spans.count, 1);
    made_span(&profile, track, "a", 1, 2);
    made_span(&profile, track, "a", 2, 3);
    assert_int_equal(profile.metrics.items[0].spans.count + profile.markers.count, 0);
    assert_int_equal(warning_count(&profile, "timeline-dropped"), 1);
    assert_stacks(&profile, "a 3\n");
    profile_release(&profile);
}

TEST(any_two_times_can_be_subtracted)
{
    assert_int_equal(time_from_ns(NAN), 0);
    assert_true(time_from_ns(-1.6) == -2);
    assert_true(time_from_ns(INFINITY) - time_from_ns(-INFINITY) > 0);
}

/* Converted pprof files, which users keep as baselines, hold these numbers. */
TEST(stored_numbers_do_not_change)
{
    const int numbers[] = {KIND_CPU,      KIND_WALL,      KIND_ALLOC,       KIND_HEAP,    KIND_LOCK,
                           KIND_OTHER,    COUNTS_UNKNOWN, COUNTS_ESTIMATED, COUNTS_EXACT, STATE_RUNNING,
                           STATE_WAITING, STATE_STALLED,  STATE_GC,         STATE_IDLE};
    const int stored[] = {0, 1, 2, 3, 4, 5, 0, 1, 2, 0, 1, 2, 3, 4};
    assert_memory_equal(numbers, stored, sizeof stored);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(position_tells_functions_apart_only_with_a_column),
        cmocka_unit_test(equal_samples_and_warnings_add_up),
        cmocka_unit_test(bad_weights_are_refused),
        cmocka_unit_test(an_empty_default_metric_gives_way),
        cmocka_unit_test(depth_is_limited),
        cmocka_unit_test(the_timeline_is_sorted_by_track_and_time),
        cmocka_unit_test(past_its_cap_the_timeline_goes_and_the_weights_stay),
        cmocka_unit_test(any_two_times_can_be_subtracted),
        cmocka_unit_test(stored_numbers_do_not_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
