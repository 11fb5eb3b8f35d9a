/* The analyzers of work done: hotspot, repeated-setup, cpu-stalls and flat-profile. */
#include "tests/support/scene.h"

TEST(a_hotspot_needs_a_quarter_with_libraries_or_less_by_itself)
{
    assert_folded_findings(KIND_CPU, "serve;page;format;lib_x 260", 740, "hotspot format");
    assert_folded_findings(KIND_CPU, "serve;page;format;lib_x 240", 760, "");
    assert_folded_findings(KIND_CPU, "serve;page;scan 160", 840, "hotspot scan");
    assert_folded_findings(KIND_CPU, "serve;page;scan 140", 860, "");
}

TEST(replying_and_waiting_are_not_hotspots)
{
    assert_folded_findings(KIND_CPU, "serve;page;lib_reply 400", 600, "");
    assert_folded_findings(KIND_WALL, "serve;page;lib_pop 400", 600, "");
}

TEST(main_and_middleware_are_not_blamed_for_being_wide)
{
    assert_folded_findings(KIND_CPU, "main;lib_a 150\nmain;lib_b 150\nmain;lib_c 150", 550, "");
    assert_folded_findings(KIND_CPU, "main;lib_sort 450", 550, "hotspot main");
    assert_folded_findings(KIND_CPU, "serve;middleware;serve;lib_route 450", 550, "");
}

TEST(a_narrow_function_with_many_callers)
{
    Scene scene = scene_of(KIND_CPU, "a;label 50\nb;label 50\nc;label 50\nd;label 50");
    scene_add_ordinary_work(&scene, 800);
    assert_findings(&scene, "hotspot label");
    assert_near(evidence_of(scene_finding(&scene, 0), "callers"), 4, 0);
    scene_release(&scene);
}

TEST(recursion_counts_once_and_is_mentioned)
{
    Scene scene = scene_of(KIND_CPU, "walk;walk;walk;walk;walk;walk 300\nwalk;walk 100");
    scene_add_ordinary_work(&scene, 600);
    assert_findings(&scene, "hotspot walk");
    assert_near(scene_finding(&scene, 0)->cost.share, 0.4, 1e-9);
    assert_near(evidence_of(scene_finding(&scene, 0), "recursion_depth"), 6, 0);
    scene_release(&scene);
}

TEST(a_closure_is_folded_into_its_maker_but_not_into_a_stranger)
{
    assert_folded_findings(KIND_CPU, "serve;rows;lib_each;block in rows 400", 600, "hotspot rows");
    assert_folded_findings(KIND_CPU, "serve;rows;helper;block in rows 400", 600, "hotspot rows");
    assert_folded_findings(KIND_CPU, "serve;other;block in rows 400", 600, "hotspot block in rows");
}

TEST(a_comparison_belongs_to_whoever_asked_for_the_search)
{
    assert_folded_findings(KIND_CPU, "serve;undecided;lib_search_list;equals 400", 600, "hotspot undecided");
    assert_folded_findings(KIND_CPU, "serve;undecided;equals 400", 600, "hotspot equals");
}

TEST(known_waste_gives_the_strategy_and_advice)
{
    Scene scene = scene_of(KIND_CPU, "serve;policy;lib_copy 400");
    scene_add_ordinary_work(&scene, 600);
    assert_findings(&scene, "hotspot policy");
    assert_int_equal(scene_finding(&scene, 0)->strategy, STRATEGY_DONT_DO_IT);
    assert_contains(buffer_text(&scene_finding(&scene, 0)->message), "copies deeply");
    assert_string_equal(buffer_text(&scene_finding(&scene, 0)->advice), "Do not copy.");
    scene_release(&scene);
}

TEST(with_no_first_party_code_nobody_is_blamed)
{
    assert_folded_findings(KIND_CPU, "lib_a;lib_b 600\nlib_a 400", 0, "hotspot -");
}

TEST(set_up_must_matter_to_the_profile_and_to_its_owner)
{
    assert_folded_findings(KIND_CPU, "serve;check;lib_compile;lib_x 60", 940, "repeated-setup check");
    assert_folded_findings(KIND_CPU, "serve;check;lib_compile 40", 960, "");
    assert_folded_findings(KIND_CPU, "serve;check;lib_compile 60\nserve;check;lib_match 160", 780, "");
    assert_folded_findings(KIND_CPU, "serve;check;lib_compile 110\nserve;check;lib_match 290", 600,
                           "repeated-setup check; hotspot check");
    assert_folded_findings(KIND_CPU, "lib_dial;lib_compile 200", 800, "repeated-setup -");
}

TEST(a_rule_for_a_common_name_spares_first_party_code)
{
    assert_folded_findings(KIND_CPU, "serve;check;lib_rules_compile 400", 600, "repeated-setup check");
    assert_folded_findings(KIND_CPU, "serve;check;rules_compile 400", 600, "hotspot rules_compile");
}

TEST(set_up_at_start_up_is_done_once)
{
    assert_folded_findings(KIND_CPU, "lib_import;load;lib_compile 200", 800, "");
    assert_folded_findings(KIND_CPU, "main;configure;lib_compile 200", 800, "");
    for (unsigned late = 0; late < 2; late++) {
        Scene scene = scene_of(KIND_CPU, "");
        scene_spend(&scene, "check;lib_compile", STATE_RUNNING, 100);
        scene_spend(&scene, "lib_work", STATE_RUNNING, 900);
        scene_spend(&scene, late ? "check;lib_compile" : "lib_work", STATE_RUNNING, 1);
        assert_findings(&scene, late ? "repeated-setup check" : "");
        scene_release(&scene);
    }
}

static void assert_counters_give(const char *instructions, const char *expected)
{
    Scene scene = scene_of(KIND_CPU, "chase 120\nadd;lib_x 200\nlib_y 680");
    scene.profile.metrics.items[0].name = profile_add_string(&scene.profile, slice_of("cycles:u"));
    scene_add_metric(&scene, "instructions:u", KIND_OTHER, UNIT_NANOSECONDS, instructions);
    assert_findings(&scene, expected);
    scene_release(&scene);
}

TEST(stalls_are_few_instructions_against_the_rest)
{
    assert_counters_give("chase 20\nadd;lib_x 400\nlib_y 1000", "cpu-stalls chase");
    assert_counters_give("chase 100\nadd;lib_x 400\nlib_y 1000", "");
    assert_counters_give("chase 36\nadd;lib_x 60\nlib_y 204", "");
}

TEST(a_flat_profile_is_healthy_and_has_a_ceiling)
{
    Scene scene = scene_of(KIND_CPU, "serve;page;format;lib_x 200");
    scene_add_ordinary_work(&scene, 800);
    assert_findings(&scene, "");
    assert_int_equal(scene.diagnosis.verdict, VERDICT_HEALTHY);
    assert_string_equal(scene_finding(&scene, 0)->analyzer, "flat-profile");
    assert_near(evidence_of(scene_finding(&scene, 0), "ceiling"), 1.25, 1e-9);
    scene_release(&scene);

    scene = scene_of(KIND_CPU, "serve;page;lib_reply 400");
    scene_add_ordinary_work(&scene, 600);
    assert_findings(&scene, "");
    assert_int_equal(scene.diagnosis.findings.count, 0);
    scene_release(&scene);
}

TEST(a_function_and_the_helper_that_only_it_calls_are_one_finding)
{
    Scene scene = scene_of(KIND_CPU, "serve;keys 400\nserve;keys;walk;next 200");
    scene_add_ordinary_work(&scene, 400);
    assert_findings(&scene, "hotspot keys");
    assert_near(scene_finding(&scene, 0)->cost.share, 0.6, 1e-9);
    scene_release(&scene);
    assert_folded_findings(KIND_CPU, "serve;keys 400\nserve;keys;next 100\nserve;other;next 100", 400,
                           "hotspot keys; hotspot next");
    assert_folded_findings(KIND_CPU, "serve;keys 160\nserve;keys;next 600", 240, "hotspot next; hotspot keys");
}

TEST(avoidable_waste_is_a_finding_from_five_percent)
{
    assert_folded_findings(KIND_CPU, "serve;audit;lib_backtrace 60", 940, "hotspot audit");
    assert_folded_findings(KIND_CPU, "serve;audit;lib_backtrace 40", 960, "");
    assert_folded_findings(KIND_CPU, "serve;audit;lib_copy 60", 940, "");
    assert_folded_findings(KIND_CPU, "serve;audit;lib_a;lib_b;lib_c;lib_backtrace 60", 940, "");
}

TEST(exceptions_that_time_samples_miss_are_found_by_their_count_and_allocation)
{
    static const struct {
        double per_second;
        const char *allocation, *expected;
    } CASES[] = {{90000, "serve;number;lib_throw 200\nserve;page 800", "hotspot number"},
                 {9000, "serve;number;lib_throw 200\nserve;page 800", ""},
                 {90000, "serve;number;lib_throw 30\nserve;number;lib_backtrace 170\nserve;page 800", ""},
                 {90000, "serve;number;lib_a;lib_b;lib_c;lib_throw 200\nserve;page 800", ""}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Scene scene = scene_of(KIND_CPU, "");
        scene_add_ordinary_work(&scene, 1000);
        scene_add_metric(&scene, "allocations", KIND_ALLOC, UNIT_BYTES, CASES[i].allocation);
        profile_current_run(&scene.profile)->exceptions = CASES[i].per_second;
        profile_current_run(&scene.profile)->exceptions_span_ns = 1e9;
        assert_findings(&scene, CASES[i].expected);
        if (*CASES[i].expected)
            assert_contains(buffer_text(&scene.diagnosis.summary), "20% of allocation");
        scene_release(&scene);
    }
}

TEST(with_no_known_cause_there_is_no_advice)
{
    Scene scene = scene_of(KIND_CPU, "serve;scan;lib_find 400");
    scene_add_ordinary_work(&scene, 600);
    assert_findings(&scene, "hotspot scan");
    assert_contains(buffer_text(&scene_finding(&scene, 0)->message), "lib_find");
    assert_int_equal(scene_finding(&scene, 0)->advice.size, 0);
    scene_release(&scene);
}

TEST(a_constructor_and_its_destructor_are_a_temporary)
{
    Scene scene = scene_of(KIND_CPU, "serve;scan;lib_a::Set::Set 200\nserve;scan;lib_a::Set::~Set 150");
    scene_add_ordinary_work(&scene, 600);
    assert_findings(&scene, "hotspot scan");
    assert_contains(buffer_text(&scene_finding(&scene, 0)->message), "building and destroying");
    scene_release(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hotspot_needs_a_quarter_with_libraries_or_less_by_itself),
        cmocka_unit_test(replying_and_waiting_are_not_hotspots),
        cmocka_unit_test(main_and_middleware_are_not_blamed_for_being_wide),
        cmocka_unit_test(a_narrow_function_with_many_callers),
        cmocka_unit_test(a_function_and_the_helper_that_only_it_calls_are_one_finding),
        cmocka_unit_test(avoidable_waste_is_a_finding_from_five_percent),
        cmocka_unit_test(exceptions_that_time_samples_miss_are_found_by_their_count_and_allocation),
        cmocka_unit_test(with_no_known_cause_there_is_no_advice),
        cmocka_unit_test(a_constructor_and_its_destructor_are_a_temporary),
        cmocka_unit_test(recursion_counts_once_and_is_mentioned),
        cmocka_unit_test(a_closure_is_folded_into_its_maker_but_not_into_a_stranger),
        cmocka_unit_test(a_comparison_belongs_to_whoever_asked_for_the_search),
        cmocka_unit_test(known_waste_gives_the_strategy_and_advice),
        cmocka_unit_test(with_no_first_party_code_nobody_is_blamed),
        cmocka_unit_test(set_up_must_matter_to_the_profile_and_to_its_owner),
        cmocka_unit_test(a_rule_for_a_common_name_spares_first_party_code),
        cmocka_unit_test(set_up_at_start_up_is_done_once),
        cmocka_unit_test(stalls_are_few_instructions_against_the_rest),
        cmocka_unit_test(a_flat_profile_is_healthy_and_has_a_ceiling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
