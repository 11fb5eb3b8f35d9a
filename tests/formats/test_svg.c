#include "tests/support/profiles.h"

#define BOX(title, x, width, y) "<g><title>" title "</title><rect x=\"" #x "\" y=\"" #y "\" width=\"" #width "\"/></g>"
#define START "<?xml version=\"1.0\"?>\n<svg><!-- <svg> --><script><![CDATA[ if (a<b) '<title>' ]]></script>"
#define ROOT BOX("all (1,000 samples, 100%)", 10.0, 1180.0, 90)
#define CALLEES                                                                                                        \
    BOX("all (250 samples, 25.00%)", 305.0, 295.0, 58)                                                                 \
    BOX("&lt;module&gt; (a&#46;py:3) (750 samples, 75.00%; +1.20%)", 10.0, 885.0, 74)

static void assert_read(const char *text, const char *stacks, size_t warnings)
{
    Profile profile = profile_from_text(text);
    assert_stacks(&profile, stacks);
    assert_int_equal(profile.warnings.count, warnings);
    profile_release(&profile);
}

TEST(callers_are_found_by_position)
{
    const char *stacks = " 250\n<module> 500\n<module>;all 250\n";
    assert_read(START CALLEES ROOT "</svg>", stacks, 0);
    assert_read("$ cat <out.svg\n```xml\n" START CALLEES ROOT "</svg>\n```\n", stacks, 1);
}

TEST(a_rounded_box_goes_to_the_caller_with_room)
{
    assert_read(START BOX("all (3 samples, 100%)", 10.0, 1180.0, 10) BOX("a (1 samples, 1.00%)", 10.0, 0.2, 26)
                    BOX("b (2 samples, 2.00%)", 10.2, 0.2, 26) BOX("c (2 samples, 2.00%)", 10.1, 0.1, 42) "</svg>",
                "a 1\nb;c 2\n", 0);
}

TEST(a_damaged_box_gets_a_warning)
{
    assert_read(START ROOT BOX("a (many samples, 50.00%)", 10, 590, 74) "</svg>", " 1000\n", 1);
    assert_read(START ROOT BOX("a (500 samples, 50.00%)", 10, 590, 74) BOX("b (9 samples, 0.90%)", 900, 9, 58) "</svg>",
                " 500\na 500\n", 1);
}

TEST(the_oldest_layout_and_a_stated_unit_are_read)
{
    Profile profile =
        profile_from_text("<svg><rect x='10' y='9' width='100' onmouseover=\"s('all samples (4 ms, 100%)')\"/>"
                          "<rect x='10' y='1' width='100' onmouseover=\"s('read (4 ms, 100.00%)')\"/></svg>");
    assert_stacks(&profile, "read 4000000\n");
    assert_int_equal(profile.metrics.items[0].type.unit, UNIT_NANOSECONDS);
    assert_int_equal(profile.metrics.items[0].type.counts, COUNTS_UNKNOWN);
    profile_release(&profile);
}

TEST(what_is_not_one_whole_graph_is_refused)
{
    assert_refused(slice_of(START ROOT CALLEES), "cut short");
    assert_refused(slice_of(START "<svg id=\"frames\">" ROOT CALLEES "</svg>"), "cut short");
    assert_refused(slice_of(START ROOT "</svg>" START ROOT "</svg>"), "several");
    assert_refused(slice_of("<svg><!-- Flame graph stack visualization --><text>ERROR</text></svg>"), "no flame graph");
}

TEST(real_pictures_are_read)
{
    Profile profile = profile_from_file("testdata/corpus/python/submit.svg");
    assert_string_equal(profile.runs.items[0].runtime, "python");
    assert_int_equal(profile.metrics.items[0].type.counts, COUNTS_EXACT);
    assert_int_equal(profile.warnings.count, 0);
    profile_release(&profile);

    Profile picture = profile_from_file("testdata/corpus/native/logship-3.svg");
    Profile recording = profile_from_file("testdata/corpus/native/logship-3.perf.txt.gz");
    assert_near(total_of(&picture, NULL), total_of(&recording, NULL), 0);
    assert_near(cost_of(&picture, NULL, "main").total, cost_of(&recording, NULL, "main").total, 0);
    assert_int_equal(picture.metrics.items[0].type.counts, COUNTS_ESTIMATED);
    profile_release(&picture);
    profile_release(&recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(callers_are_found_by_position),
        cmocka_unit_test(a_rounded_box_goes_to_the_caller_with_room),
        cmocka_unit_test(a_damaged_box_gets_a_warning),
        cmocka_unit_test(the_oldest_layout_and_a_stated_unit_are_read),
        cmocka_unit_test(what_is_not_one_whole_graph_is_refused),
        cmocka_unit_test(real_pictures_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
