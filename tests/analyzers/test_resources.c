/* The analyzers of shared resources: lock-contention, gc-pressure and memory-retention. */
#include "tests/support/scene.h"

TEST(a_lock_costs_its_waits_and_not_the_work_beside_them)
{
    Scene scene = scene_of(KIND_WALL, "serve;post;lib_lock 200\nserve;post;total 300");
    scene_add_ordinary_work(&scene, 500);
    assert_findings(&scene, "lock-contention post; hotspot total");
    assert_near(scene_finding(&scene, 0)->cost.share, 0.2, 1e-9);
    scene_release(&scene);
    assert_folded_findings(KIND_WALL, "serve;post;lib_lock 80", 920, "");
    assert_folded_findings(KIND_CPU, "serve;post;lib_lock 200", 800, "lock-contention post");
}

TEST(a_pool_is_one_problem_for_all_callers)
{
    assert_folded_findings(KIND_WALL, "serve;a;lib_sql;lib_pool 60\nserve;b;lib_sql;lib_pool 60", 880,
                           "lock-contention -");
    assert_folded_findings(KIND_WALL, "serve;a;lib_sql;lib_pool 120", 880, "lock-contention a");
}

TEST(a_lock_profile_needs_waits_that_matter)
{
    assert_folded_findings(KIND_LOCK, "quote;lib_lock 500\nworker;lib_pop 9000", 0, "lock-contention quote");
    assert_folded_findings(KIND_LOCK, "quote;lib_lock 20", 0, "");
    for (int seconds = 1; seconds <= 100; seconds *= 100) {
        Scene scene = scene_of(KIND_CPU, "");
        scene_add_ordinary_work(&scene, 1000);
        scene_add_metric(&scene, "lock", KIND_LOCK, UNIT_NANOSECONDS, "quote;lib_lock 500");
        profile_current_run(&scene.profile)->duration_ns = seconds * 1e9;
        assert_findings(&scene, seconds == 1 ? "lock-contention quote" : "");
        scene_release(&scene);
    }
}

TEST(the_interpreter_lock_is_blamed_on_what_runs)
{
    Scene scene = scene_of(KIND_WALL, "");
    scene_spend(&scene, "serve;rows;lib_sql;lib_wait", STATE_STALLED, 900);
    scene_spend(&scene, "serve;page", STATE_RUNNING, 100);
    scene_switch_thread(&scene, "background");
    scene_spend(&scene, "rollup", STATE_RUNNING, 900);
    assert_findings(&scene, "lock-contention rollup");
    assert_int_equal(scene_finding(&scene, 0)->strategy, STRATEGY_DO_IT_LATER);
    scene_release(&scene);
}

TEST(allocation_pressure_needs_a_culprit)
{
    assert_folded_findings(KIND_CPU, "serve;feed;lib_alloc 200\nserve;feed 100\nlib_gc 100", 600, "gc-pressure feed");
    assert_folded_findings(KIND_CPU, "serve;feed;lib_alloc 100\nserve;feed 300\nlib_gc 120", 480, "hotspot feed");
    assert_folded_findings(KIND_CPU, "serve;join;lib_alloc 70\nserve;join;lib_x 150\nlib_gc 280", 500,
                           "gc-pressure join");
    assert_folded_findings(KIND_CPU, "lib_gc 180", 820, "");
    assert_folded_findings(KIND_CPU, "lib_gc 300", 700, "gc-pressure -");
}

TEST(a_collection_is_blamed_on_what_ran_before_it)
{
    Scene scene = scene_of(KIND_WALL, "");
    for (int i = 0; i < 30; i++) {
        scene_spend(&scene, "serve;table;lib_x", STATE_RUNNING, 10);
        scene_spend(&scene, "lib_gc", STATE_RUNNING, 5);
    }
    scene_add_ordinary_work(&scene, 550);
    assert_findings(&scene, "gc-pressure table");
    assert_near(scene_finding(&scene, 0)->cost.share, 0.45, 1e-9);
    scene_release(&scene);
}

TEST(every_allocation_profile_has_a_top_site)
{
    assert_folded_findings(KIND_ALLOC, "serve;feed 700", 300, "gc-pressure feed");
    assert_folded_findings(KIND_ALLOC, "serve;feed 400", 600, "gc-pressure feed");
    assert_folded_findings(KIND_ALLOC, "serve;feed 400\nserve;encode 200", 400, "");
}

TEST(allocation_samples_speak_for_a_collector_that_is_not_sampled)
{
    static const char *const CASES[][2] = {{"serve;feed;lib_x 300", "gc-pressure feed"},
                                           {"serve;feed;lib_copy 300", "hotspot feed"},
                                           {"serve;feed;lib_x 50", ""}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Scene scene = scene_of(KIND_CPU, CASES[i][0]);
        scene_add_ordinary_work(&scene, 700);
        scene_add_metric(&scene, "allocations", KIND_ALLOC, UNIT_BYTES, "serve;feed 900\nserve;page 100");
        assert_findings(&scene, CASES[i][1]);
        scene_release(&scene);
    }
}

TEST(with_few_time_samples_allocation_names_the_cause_in_its_own_unit)
{
    static const char *const CASES[][3] = {
        {"serve;check;lib_compile 20\nserve;check;lib_x 20", "serve;check;lib_compile 900\nserve;check 100",
         "repeated-setup check; hotspot check; low-samples -"},
        {"serve;check 10", "serve;check;lib_compile 900\nserve;check 100", "repeated-setup check; low-samples -"},
        {"serve;check 10", "serve;check;lib_compile 200\nserve;check 800", "gc-pressure check; low-samples -"},
        {"serve;check;lib_x 40", "serve;check 1000", "gc-pressure check; hotspot check; low-samples -"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Scene scene = scene_of(KIND_CPU, CASES[i][0]);
        scene_add_metric(&scene, "allocations", KIND_ALLOC, UNIT_BYTES, CASES[i][1]);
        assert_findings(&scene, CASES[i][2]);
        assert_contains(buffer_text(&scene.diagnosis.summary), "% of allocation");
        scene_release(&scene);
    }
    Scene scene = scene_of(KIND_CPU, "serve;check 40");
    scene_add_ordinary_work(&scene, 960);
    scene_add_metric(&scene, "allocations", KIND_ALLOC, UNIT_BYTES, CASES[0][1]);
    assert_findings(&scene, "");
    scene_release(&scene);
}

TEST(retention_needs_a_share_observations_and_room_to_grow)
{
    assert_folded_findings(KIND_HEAP, "serve;keep 400", 600, "memory-retention keep");
    assert_folded_findings(KIND_HEAP, "serve;keep 200", 800, "");
    assert_folded_findings(KIND_HEAP, "serve;keep 15", 20, "");
    assert_folded_findings(KIND_HEAP, "main;load_thumbnails 400", 600, "");
}

static void assert_goroutines_give(Tasks tasks, const char *folded, const char *expected)
{
    Scene scene = scene_of(KIND_CPU, "");
    scene_add_metric(&scene, "goroutine", KIND_OTHER, UNIT_COUNT, folded);
    scene.profile.metrics.items[scene.metric].type.tasks = tasks;
    assert_findings(&scene, expected);
    scene_release(&scene);
}

TEST(goroutines_leak_when_proven_or_piled_up)
{
    assert_goroutines_give(TASKS_LEAKED, "ask;lib_pop 3", "goroutine-leak ask");
    assert_goroutines_give(TASKS_LIVE, "ask;lib_pop 400\nworker;lib_pop 20", "goroutine-leak ask");
    assert_goroutines_give(TASKS_LIVE, "ask;lib_pop 40\nworker;lib_pop 20", "");
    assert_goroutines_give(TASKS_LIVE, "ask;lib_http;lib_wait 400\nworker;lib_pop 20", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lock_costs_its_waits_and_not_the_work_beside_them),
        cmocka_unit_test(a_pool_is_one_problem_for_all_callers),
        cmocka_unit_test(a_lock_profile_needs_waits_that_matter),
        cmocka_unit_test(the_interpreter_lock_is_blamed_on_what_runs),
        cmocka_unit_test(allocation_pressure_needs_a_culprit),
        cmocka_unit_test(a_collection_is_blamed_on_what_ran_before_it),
        cmocka_unit_test(every_allocation_profile_has_a_top_site),
        cmocka_unit_test(goroutines_leak_when_proven_or_piled_up),
        cmocka_unit_test(allocation_samples_speak_for_a_collector_that_is_not_sampled),
        cmocka_unit_test(with_few_time_samples_allocation_names_the_cause_in_its_own_unit),
        cmocka_unit_test(retention_needs_a_share_observations_and_room_to_grow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
