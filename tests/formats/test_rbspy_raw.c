#include "tests/support/profiles.h"

#define TRACE                                                                                                          \
    "[{\"name\":\"Array#each [c function]\",\"relative_path\":\"(unknown)\",\"absolute_path\":null,\"lineno\":null},"  \
    "{\"name\":\"<main>\",\"relative_path\":\"a.rb\",\"absolute_path\":\"/app/a.rb\",\"lineno\":7}]"
#define SAMPLE(pid, ms, on_cpu)                                                                                        \
    "{\"trace\":" TRACE ",\"pid\":" #pid ",\"thread_id\":18446744073709551000,\"on_cpu\":" #on_cpu                     \
    ",\"time\":{\"secs_since_epoch\":1700000000,\"nanos_since_epoch\":" #ms "000000}}\n"
#define START "rbspy02\n{\"sample_rate\":100,\"start_time\":null}\n"

TEST(a_sample_weighs_the_time_since_the_last_of_its_process)
{
    Profile profile = profile_from_text(START SAMPLE(1, 10, null) SAMPLE(2, 20, null) SAMPLE(1, 60, null));
    assert_stacks(&profile, "<main>;Array#each 70000000\n");
    assert_int_equal(profile.tracks.count, 2);
    assert_int_equal(profile.metrics.items[0].spans.items[1].start_ns, profile.metrics.items[0].spans.items[0].end_ns);
    assert_int_equal(function_named(&profile, "Array#each")->file, NO_STRING);
    assert_slice_is(profile_string(&profile, function_named(&profile, "<main>")->file), "/app/a.rb");
    profile_release(&profile);
}

TEST(samples_are_counted_where_gaps_mean_nothing)
{
    static const char *const FILES[] = {START SAMPLE(1, 10, true) SAMPLE(1, 900, true), "rbspy00\n" TRACE "\n" TRACE};
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        Profile profile = profile_from_text(FILES[i]);
        assert_stacks(&profile, "<main>;Array#each 2\n");
        assert_int_equal(profile.warnings.count, 0);
        profile_release(&profile);
    }
}

TEST(junk_and_a_cut_line_are_left_out)
{
    Profile profile = profile_from_text(
        "$ zcat a.raw.gz\n" START "{\"level\":\"info\"}\n" SAMPLE(1, 10, false) "{\"trace\":[{\"name\":\"a\"},{\"na");
    assert_stacks(&profile, "<main>;Array#each 10000000\n");
    assert_int_equal(warning_count(&profile, "skipped-lines"), 2);
    assert_int_equal(warning_count(&profile, "cut-short"), 1);
    profile_release(&profile);
}

TEST(a_newer_version_is_refused)
{
    assert_refused(slice_of("rbspy03\n"), "newer rbspy");
}

TEST(a_real_recording_is_read)
{
    Profile profile = profile_from_file("testdata/corpus/ruby/pulls.rbspy.raw.gz");
    assert_near(total_of(&profile, "wall"), profile.runs.items[0].duration_ns, 0);
    assert_near(cost_of(&profile, NULL, "<main>").total / total_of(&profile, NULL), 1, 0.05);
    assert_int_equal(profile.warnings.count, 0);
    profile_release(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_weighs_the_time_since_the_last_of_its_process),
        cmocka_unit_test(samples_are_counted_where_gaps_mean_nothing),
        cmocka_unit_test(junk_and_a_cut_line_are_left_out),
        cmocka_unit_test(a_newer_version_is_refused),
        cmocka_unit_test(a_real_recording_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
