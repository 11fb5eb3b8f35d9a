/* Leads, their chains, and the headline. */
#include "tests/support/scene.h"

static Scene diagnosed(const char *folded, unsigned ordinary)
{
    Scene scene = scene_of(KIND_CPU, folded);
    scene_add_ordinary_work(&scene, ordinary);
    return scene;
}

static void assert_names(const Finding *leads, size_t count, const char *expected)
{
    Buffer names = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&names, "%s%s", i ? " " : "", leads[i].blame.label.text);
    assert_string_equal(buffer_text(&names), expected);
    buffer_release(&names);
}

static void assert_leads(const char *folded, unsigned ordinary, const char *findings, const char *expected)
{
    Scene scene = diagnosed(folded, ordinary);
    assert_findings(&scene, findings);
    assert_names(scene.diagnosis.leads.items, scene.diagnosis.leads.count, expected);
    scene_release(&scene);
}

TEST(cost_spread_over_helpers_is_one_lead_and_makes_the_headline)
{
    Scene scene = diagnosed(
        "serve;block;rule 60\nserve;block;rule;lines 80\nserve;block;rule;trim 80\nserve;block;rule;join 80", 700);
    assert_findings(&scene, "");
    assert_int_equal(scene.diagnosis.verdict, VERDICT_HEALTHY);
    const Finding *lead = &scene.diagnosis.leads.items[0];
    assert_names(lead, scene.diagnosis.leads.count, "rule");
    assert_near(lead->cost.share, 0.3, 1e-9);
    assert_near(lead->owner_cost.share, 0.06, 1e-9);
    assert_int_equal(lead->chain.count, 2);
    assert_string_equal(lead->chain.items[0].label.text, "block");
    assert_contains(buffer_text(&scene.diagnosis.summary), "rule");
    assert_false(slice_contains(buffer_slice(&scene.diagnosis.summary), "Healthy"));
    assert_false(slice_contains(buffer_slice(&scene_finding(&scene, 0)->advice), "capacity"));
    scene_release(&scene);
}

TEST(a_profile_that_is_really_flat_is_healthy)
{
    Scene scene = diagnosed("serve;rule 45", 955);
    assert_findings(&scene, "");
    assert_int_equal(scene.diagnosis.leads.count, 0);
    assert_contains(buffer_text(&scene.diagnosis.summary), "Healthy");
    assert_contains(buffer_text(&scene_finding(&scene, 0)->advice), "capacity");
    scene_release(&scene);
}

TEST(a_run_that_is_mostly_the_loader_is_not_called_healthy)
{
    static const char *const CASES[][2] = {{"rt_load;rt_read 600", "loading modules takes 60%"},
                                           {"rt_load;lib_tool;rt_read 600", "Healthy"},
                                           {"rt_load;rt_read 300", "Healthy"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Scene scene = diagnosed(CASES[i][0], 400);
        assert_findings(&scene, "");
        assert_contains(buffer_text(&scene.diagnosis.summary), CASES[i][1]);
        scene_release(&scene);
    }
}

TEST(findings_and_leads_fill_three_places)
{
    assert_leads("serve;a 300\nserve;b 90\nserve;c 80\nserve;d 70", 460, "hotspot a", "b c");
    assert_leads("serve;a 300\nserve;b 140\nserve;c 130\nserve;d 120", 310, "hotspot a", "b c d");
    assert_leads("serve;a 165\nserve;b 160\nserve;c 155\nserve;d 90\nserve;e;x 40\nserve;e;y 40\nserve;e;z 40", 310,
                 "hotspot a; hotspot b; hotspot c", "e");
}

TEST(the_way_in_and_a_mere_list_of_places_are_not_leads)
{
    assert_leads("run;a;lib_x 240\nrun;b;lib_x 230\nrun;c;lib_x 220\nrun;d;lib_x 210", 100, "", "a b c");
    assert_leads("page;a 70\npage;b 69\npage;c 68\npage;d 67\npage;e 66\npage;f 65", 595, "", "a b c");
    assert_leads("main;lib_a 150\nmain;lib_b 150\nmain;step 100", 600, "", "step");
}

TEST(a_busy_collector_does_not_make_a_lead_of_the_way_in)
{
    assert_leads("run;a;lib_x 220\nrun;b;lib_x 200\nrun;c;lib_x 190\nrun;d;lib_x 180\nlib_gc 210", 0, "", "a b c");
    assert_leads("run;a;lib_x 220\nrun;b;lib_x 200\nrun;c;lib_x 190\nrun;d;lib_x 180", 210, "", "run");
}

TEST(a_collector_with_no_culprit_follows_the_best_lead_and_points_at_who_allocates_most)
{
    Scene scene =
        diagnosed("serve;a;lib_alloc 60\nserve;a;lib_x 70\nserve;b;lib_alloc 50\nserve;b;lib_x 20\nlib_gc 300", 500);
    assert_findings(&scene, "gc-pressure -");
    assert_string_equal(diagnosis_item(&scene.diagnosis, 0)->blame.label.text, "a");
    const Finding *collector = diagnosis_item(&scene.diagnosis, 1);
    assert_string_equal(collector->analyzer, "gc-pressure");
    assert_names(diagnosis_item(&scene.diagnosis, 2), 1, "b");
    assert_string_equal(collector->path.items[1].label.text, "a");
    assert_near(collector->cost.share, 0.3, 1e-9);
    scene_release(&scene);

    scene = diagnosed("serve;a;lib_x 110\nserve;check;lib_compile 140\nlib_gc 300", 450);
    assert_findings(&scene, "gc-pressure -; repeated-setup check");
    assert_names(diagnosis_item(&scene.diagnosis, 2), 1, "a");
    scene_release(&scene);
}

TEST(a_dispatcher_gives_way_to_the_callee_that_has_most_of_its_cost)
{
    assert_leads("serve;loop 100\nserve;loop;rule 40\nserve;loop;rule;a;x 60\nserve;loop;rule;b;y 60", 740, "",
                 "rule loop");
}

TEST(what_a_finding_took_still_shows_which_callee_a_dispatcher_serves)
{
    assert_leads("serve;loop 90\nserve;loop;link 100\nserve;loop;link;fold 300", 510, "hotspot fold", "link loop");
    assert_leads("serve;loop 90\nserve;loop;link 100\nserve;loop;fold 300", 510, "hotspot fold", "loop");
}

TEST(recursion_counts_once_in_a_lead)
{
    Scene scene = diagnosed("serve;walk;visit;walk;visit;walk 110\nserve;walk;visit 60", 830);
    assert_findings(&scene, "");
    assert_names(scene.diagnosis.leads.items, scene.diagnosis.leads.count, "walk");
    assert_near(scene.diagnosis.leads.items[0].cost.share, 0.17, 1e-9);
    scene_release(&scene);
}

TEST(a_caller_with_much_else_to_do_is_not_on_the_chain)
{
    Scene scene = diagnosed("serve;page;rows;scan 300\nserve;page;lib_x 200", 500);
    assert_findings(&scene, "hotspot scan");
    assert_int_equal(scene_finding(&scene, 0)->callers.count, 2);
    assert_int_equal(scene_finding(&scene, 0)->chain.count, 2);
    assert_string_equal(scene_finding(&scene, 0)->chain.items[0].label.text, "rows");
    scene_release(&scene);
}

TEST(libraries_stand_in_when_no_code_is_the_users)
{
    assert_leads("lib_run;lib_parse;lib_a 200\nlib_run;lib_parse;lib_b 200\nlib_run;lib_parse 150\nlib_run;lib_c "
                 "230\nlib_run;lib_d 220",
                 0, "", "lib_parse lib_c lib_d");
}

TEST(a_far_larger_lead_is_shown_before_a_small_fault)
{
    Scene scene =
        diagnosed("serve;check;lib_compile 60\nserve;rule 100\nserve;rule;a 100\nserve;rule;b 100\nserve;last 70", 570);
    assert_findings(&scene, "repeated-setup check");
    static const char *const ORDER[] = {"rule", "check", "last"};
    for (size_t i = 0; i < COUNT_OF(ORDER); i++)
        assert_string_equal(diagnosis_item(&scene.diagnosis, i)->blame.label.text, ORDER[i]);
    scene_release(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cost_spread_over_helpers_is_one_lead_and_makes_the_headline),
        cmocka_unit_test(a_profile_that_is_really_flat_is_healthy),
        cmocka_unit_test(a_run_that_is_mostly_the_loader_is_not_called_healthy),
        cmocka_unit_test(findings_and_leads_fill_three_places),
        cmocka_unit_test(the_way_in_and_a_mere_list_of_places_are_not_leads),
        cmocka_unit_test(a_busy_collector_does_not_make_a_lead_of_the_way_in),
        cmocka_unit_test(recursion_counts_once_in_a_lead),
        cmocka_unit_test(a_collector_with_no_culprit_follows_the_best_lead_and_points_at_who_allocates_most),
        cmocka_unit_test(a_dispatcher_gives_way_to_the_callee_that_has_most_of_its_cost),
        cmocka_unit_test(what_a_finding_took_still_shows_which_callee_a_dispatcher_serves),
        cmocka_unit_test(a_far_larger_lead_is_shown_before_a_small_fault),
        cmocka_unit_test(a_caller_with_much_else_to_do_is_not_on_the_chain),
        cmocka_unit_test(libraries_stand_in_when_no_code_is_the_users),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
