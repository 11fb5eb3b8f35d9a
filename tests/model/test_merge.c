#include "model/merge.h"
#include "tests/support/made_profiles.h"

static bool can_merge(const char *a_name, MetricType a_type, const char *b_name, MetricType b_type)
{
    Profile a = made_profile(a_name, a_type), b = made_profile(b_name, b_type);
    bool can = profile_can_merge(&a, &b);
    assert_int_equal(profile_can_merge(&b, &a), can);
    profile_release(&a);
    profile_release(&b);
    return can;
}

TEST(only_like_measures_merge)
{
    MetricType cpu = {.unit = UNIT_NANOSECONDS, .kind = KIND_CPU}, guessed = cpu, count = {.kind = KIND_CPU};
    guessed.kind_guessed = true;
    assert_true(can_merge("cpu", cpu, "cpu-clock", cpu));
    assert_true(can_merge("wall", WALL_TIME, "time", guessed));
    assert_false(can_merge("wall", WALL_TIME, "cpu", cpu));
    assert_false(can_merge("cpu", cpu, "cpu", count));
    assert_false(can_merge("cycles", count, "samples", count));
    assert_false(can_merge("delay", (MetricType){.unit = UNIT_NANOSECONDS, .kind = KIND_LOCK}, "time", guessed));
}

static void add_query(Profile *profile, const char *frames, const char *text)
{
    StringId key = profile_add_string(profile, slice_of("sql"));
    MarkerField field = {key, profile_add_string(profile, slice_of(text))};
    profile_add_marker(profile, (Marker){.name = key, .stack = made_stack(profile, frames)}, &field, 1);
}

TEST(every_id_is_translated)
{
    Profile into = made_profile("wall", WALL_TIME), from = made_profile("time", WALL_TIME);
    made_span(&into, made_track(&into, "web"), "main;a", 0, 2);
    add_query(&into, "main", "SELECT 1");
    made_span(&from, made_track(&from, "job"), "b", 0, 5);
    made_span(&from, made_track(&from, "web"), "main;a", 0, 1);
    add_query(&from, "b", "SELECT 2");
    VECTOR_PUSH(&from.metrics.items[0].corrections, (TotalCorrection){0, 2, 1});
    profile_warn(&from, "x", 2, "Odd.");
    profile_merge(&into, &from);
    profile_release(&from);

    assert_stacks(&into, "b 5\nmain;a 3\n");
    assert_near(cost_of(&into, NULL, "b").total, 7, 0);
    assert_int_equal(into.threads.count, 2);
    assert_slice_is(profile_string(&into, into.runs.items[1].file), "time");
    const Span *span = &into.metrics.items[0].spans.items[2];
    assert_true(span->sample == 0 && span->track == 2);
    assert_true(into.tracks.items[2].run == 1 && into.tracks.items[2].thread == 0);
    const Marker *marker = &into.markers.items[1];
    assert_int_equal(marker->track, 1);
    assert_int_equal(marker->stack, made_stack(&into, "b"));
    assert_slice_is(profile_string(&into, profile_marker_field(&into, marker, marker->name)), "SELECT 2");
    assert_int_equal(warning_count(&into, "x"), 2);
    profile_release(&into);
}

TEST(the_sum_is_as_sure_as_its_weakest_part)
{
    Profile into = made_profile("time", (MetricType){.unit = UNIT_NANOSECONDS, .kind_guessed = true});
    Profile from = made_profile("wall", WALL_TIME);
    profile_merge(&into, &from);
    MetricType type = into.metrics.items[0].type;
    assert_true(type.kind == KIND_WALL && !type.kind_guessed && type.counts == COUNTS_UNKNOWN);
    profile_release(&into);
    profile_release(&from);
}

TEST(timelines_share_one_cap)
{
    Profile into = made_profile("wall", WALL_TIME), from = made_profile("wall", WALL_TIME);
    made_span(&into, made_track(&into, ""), "a", 0, 1);
    made_span(&from, made_track(&from, ""), "a", 0, 1);
    assert_true(profile_extend_timeline(&from, TIMELINE_LIMIT - 1));
    profile_merge(&into, &from);
    assert_true(into.timeline_dropped);
    assert_int_equal(into.metrics.items[0].spans.count, 0);
    assert_stacks(&into, "a 2\n");
    profile_release(&into);
    profile_release(&from);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_like_measures_merge), cmocka_unit_test(every_id_is_translated),
        cmocka_unit_test(the_sum_is_as_sure_as_its_weakest_part), cmocka_unit_test(timelines_share_one_cap)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
