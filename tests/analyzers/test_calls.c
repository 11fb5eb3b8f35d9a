/* comb, wide-sql and blocking-io, which share their evidence. */
#include <math.h>

#include "analysis/calls/query_shape.h"
#include "tests/support/scene.h"

/* Each request builds and then waits for so many queries, and then does other work. */
static Scene requests_of(unsigned requests, unsigned queries, unsigned wait_ms, bool with_markers)
{
    Scene scene = scene_of(KIND_WALL, "");
    Buffer arguments = {0};
    for (unsigned request = 0; request < requests; request++) {
        for (unsigned query = 0; query < queries; query++) {
            scene_spend(&scene, "serve;page;rows;lib_sql", STATE_RUNNING, 1);
            scene_spend(&scene, "serve;page;rows;lib_sql;lib_wait", STATE_WAITING, wait_ms);
            buffer_printf(&arguments, "%u", query);
            if (with_markers)
                scene_mark(&scene, "sql", wait_ms, "SELECT * FROM users WHERE id = $1", buffer_text(&arguments));
        }
        scene_spend(&scene, "serve;lib_reply", STATE_RUNNING, 2);
        if (with_markers)
            scene_mark(&scene, "request", queries * (1 + wait_ms) + 2, NULL, NULL);
    }
    buffer_release(&arguments);
    scene_add_ordinary_work(&scene, 600);
    return scene;
}

static void assert_requests_give(unsigned requests, unsigned queries, unsigned wait_ms, bool with_markers,
                                 const char *expected)
{
    Scene scene = requests_of(requests, queries, wait_ms, with_markers);
    assert_findings(&scene, expected);
    scene_release(&scene);
}

TEST(markers_count_a_comb)
{
    Scene scene = requests_of(2, 50, 3, true);
    assert_findings(&scene, "comb rows");
    const Finding *comb = scene_finding(&scene, 0);
    assert_near(evidence_of(comb, "count"), 100, 0);
    assert_near(evidence_of(comb, "most_per_request"), 50, 0);
    assert_near(comb->cost.share, 400.0 / 1004, 1e-9);
    assert_int_equal(comb->confidence, CONFIDENCE_HIGH);
    assert_int_equal(comb->strategy, STRATEGY_DO_IT_CHEAPER);
    scene_release(&scene);
}

TEST(order_suggests_a_comb_but_gives_no_count)
{
    Scene scene = requests_of(2, 50, 3, false);
    assert_findings(&scene, "comb rows");
    assert_true(isnan(evidence_of(scene_finding(&scene, 0), "count")));
    assert_near(evidence_of(scene_finding(&scene, 0), "separate_waits"), 100, 0);
    assert_int_equal(scene_finding(&scene, 0)->confidence, CONFIDENCE_MEDIUM);
    scene_release(&scene);
}

TEST(one_query_in_each_of_many_requests_is_no_comb)
{
    assert_requests_give(100, 1, 3, true, "");
    assert_requests_give(100, 1, 3, false, "");
    assert_requests_give(25, 4, 3, true, "");
}

TEST(a_cheap_loop_is_not_worth_a_finding)
{
    assert_requests_give(1, 6, 1, true, "");
}

TEST(a_long_wait_is_one_slow_query)
{
    assert_requests_give(2, 1, 200, true, "wide-sql rows");
    assert_requests_give(2, 1, 200, false, "wide-sql rows");
}

static Scene loop_of(const char *query, const char *arguments)
{
    Scene scene = scene_of(KIND_WALL, "");
    for (int i = 0; i < 50; i++) {
        scene_spend(&scene, "serve;rows;lib_sql;lib_wait", STATE_WAITING, 2);
        scene_mark(&scene, "sql", 2, query, arguments);
    }
    scene_add_ordinary_work(&scene, 1000);
    return scene;
}

TEST(identical_calls_should_be_made_once)
{
    Scene scene = loop_of("SELECT * FROM settings WHERE id = $1", "[7]");
    assert_findings(&scene, "comb rows");
    assert_int_equal(scene_finding(&scene, 0)->strategy, STRATEGY_DONT_DO_IT);
    scene_release(&scene);

    scene = loop_of("SELECT * FROM settings WHERE id = $1", NULL);
    assert_findings(&scene, "comb rows");
    assert_int_equal(scene_finding(&scene, 0)->strategy, STRATEGY_DO_IT_CHEAPER);
    scene_release(&scene);
}

TEST(transactions_and_skipped_markers_are_not_teeth)
{
    static const char *const QUERIES[] = {"begin", "SHOW TABLES"};
    for (size_t i = 0; i < COUNT_OF(QUERIES); i++) {
        Scene scene = loop_of(QUERIES[i], NULL);
        assert_findings(&scene, "");
        scene_release(&scene);
    }
}

TEST(one_shape_from_two_places_is_counted_for_each)
{
    Scene scene = scene_of(KIND_WALL, "");
    for (int i = 0; i < 100; i++) {
        scene_spend(&scene, i < 60 ? "serve;authors;lib_sql;lib_wait" : "serve;editors;lib_sql;lib_wait", STATE_WAITING,
                    4);
        scene_mark(&scene, "sql", 4, "SELECT 1", NULL);
    }
    scene_add_ordinary_work(&scene, 600);
    assert_findings(&scene, "comb authors; comb editors");
    assert_near(evidence_of(scene_finding(&scene, 0), "count"), 60, 0);
    assert_near(evidence_of(scene_finding(&scene, 1), "count"), 40, 0);
    scene_release(&scene);
}

TEST(merged_stacks)
{
    assert_folded_findings(KIND_WALL, "serve;rows;lib_lazy;lib_sql;lib_wait 150", 850, "comb rows");
    assert_folded_findings(KIND_WALL, "serve;rows;lib_batch;lib_lazy;lib_sql;lib_wait 150", 850, "");
    assert_folded_findings(KIND_WALL, "serve;rows;lib_sql;lib_wait 400", 600, "wide-sql rows");
    assert_folded_findings(KIND_WALL, "serve;rows;lib_sql;lib_wait 300\nserve;rows;lib_sql 100", 600, "comb rows");
    assert_folded_findings(KIND_WALL, "serve;rows;lib_sql;lib_wait 50\nserve;rows;lib_rows 350", 600, "hotspot rows");
}

TEST(an_embedded_database_is_judged_by_its_work_for_each_statement)
{
    assert_folded_findings(KIND_CPU, "serve;rows;lib_sql;lib_step 390\nserve;rows;lib_sql 10", 600, "wide-sql rows");
    assert_folded_findings(KIND_CPU, "serve;rows;lib_sql;lib_step 290\nserve;rows;lib_sql;lib_step;lib_begin 110", 100,
                           "comb rows");
}

/* A slow sampler sees one long stay in the function, though each request makes one query. */
TEST(requests_that_run_into_each_other_are_no_comb)
{
    Scene scene = scene_of(KIND_WALL, "");
    for (int i = 0; i < 30; i++) {
        scene_spend(&scene, "serve;rows;lib_sql;lib_wait", STATE_WAITING, 15);
        scene_spend(&scene, "serve;rows;lib_sql", STATE_RUNNING, 5);
        scene_spend(&scene, "serve;rows;lib_sql;lib_wait", STATE_WAITING, 15);
        scene_spend(&scene, "serve;lib_reply", STATE_RUNNING, 5);
    }
    assert_findings(&scene, "");
    scene_release(&scene);
}

TEST(one_call_works_before_its_wait_and_a_loop_all_the_way_through)
{
    for (unsigned before = 0; before <= 20; before += 20) {
        Scene scene = scene_of(KIND_WALL, "");
        for (int i = 0; i < 10; i++) {
            if (before > 0)
                scene_spend(&scene, "serve;ask;lib_http;lib_wait", STATE_WAITING, before);
            scene_spend(&scene, "serve;ask;lib_http", STATE_RUNNING, 4);
            scene_spend(&scene, "serve;ask;lib_http;lib_wait", STATE_WAITING, 40 - before);
            scene_spend(&scene, "serve;lib_reply", STATE_RUNNING, 1);
        }
        scene_add_ordinary_work(&scene, 600);
        assert_findings(&scene, before ? "comb ask" : "blocking-io ask");
        scene_release(&scene);
    }
}

TEST(traced_waits_are_separate_calls)
{
    Scene scene = scene_of(KIND_WALL, "");
    for (int i = 0; i < 40; i++) {
        scene_spend(&scene, "serve;rows;lib_sql;lib_wait", STATE_WAITING, 12);
        scene.now_ns += 200000;
    }
    scene_add_ordinary_work(&scene, 600);
    assert_findings(&scene, "comb rows");
    scene_release(&scene);
}

TEST(the_outermost_call_decides_its_kind)
{
    assert_folded_findings(KIND_WALL, "serve;ask;lib_search;lib_http;lib_wait 400", 600, "wide-sql ask");
    assert_folded_findings(KIND_WALL, "serve;ask;lib_http;lib_wait 400", 600, "blocking-io ask");
}

TEST(blame_steps_up_from_a_shared_wrapper_only)
{
    assert_folded_findings(KIND_WALL, "serve;report;query;lib_sql;lib_wait 400\nserve;login;query;lib_sql;lib_wait 10",
                           590, "wide-sql report");
    assert_folded_findings(KIND_WALL, "serve;report;query;lib_sql;lib_wait 400", 600, "wide-sql query");
    assert_folded_findings(KIND_WALL, "serve;a;author;lib_lazy;lib_sql 200\nserve;b;author;lib_lazy;lib_sql 200", 600,
                           "comb author");
}

TEST(blocking_matters_only_where_someone_waits)
{
    assert_folded_findings(KIND_WALL, "serve;notify;lib_mail;lib_wait 150", 850, "blocking-io notify");
    assert_folded_findings(KIND_WALL, "serve;notify;lib_mail;lib_wait 50", 950, "");
    assert_folded_findings(KIND_WALL, "job;notify;lib_mail;lib_wait 400", 600, "");
    assert_folded_findings(KIND_WALL, "scraper;lib_http;lib_wait 400", 600, "");
    assert_folded_findings(KIND_WALL, "serve;retry;lib_sleep 150", 850, "blocking-io retry");
    assert_folded_findings(KIND_WALL, "serve;ask;lib_wait 400", 600, "blocking-io ask");
    assert_folded_findings(KIND_WALL, "fetch;lib_http;lib_wait 900\nsave 100", 0, "blocking-io fetch");
}

TEST(only_a_request_is_told_to_run_its_program_later)
{
    for (int is_request = 0; is_request <= 1; is_request++) {
        Scene scene = scene_of(KIND_WALL, is_request ? "serve;pack;lib_spawn;lib_wait 900\nserve;save 100"
                                                     : "pack;lib_spawn;lib_wait 900\nsave 100");
        assert_findings(&scene, "blocking-io pack");
        const Finding *finding = scene_finding(&scene, 0);
        assert_int_equal(finding->strategy, is_request ? STRATEGY_DO_IT_LATER : STRATEGY_DO_IT_CHEAPER);
        assert_int_equal(slice_contains(buffer_slice(&finding->advice), "profile it instead"), !is_request);
        scene_release(&scene);
    }
}

TEST(processor_time_in_system_calls_is_a_comb)
{
    assert_folded_findings(KIND_CPU, "serve;spool;lib_write 400", 600, "comb spool");
    assert_folded_findings(KIND_CPU, "serve;spool;lib_write 100", 900, "");
    assert_folded_findings(KIND_CPU, "serve;page;lib_reply;lib_write 400", 600, "");
}

TEST(shapes_hold_no_literals)
{
    static const char *const CASES[][2] = {
        {"SELECT \"t2\".a1 FROM `t 3` WHERE id IN (1, 2,3) AND x = -1.5e3",
         "SELECT \"t2\".a1 FROM `t 3` WHERE id IN (?) AND x = ?"},
        {"/* by: ann */ select  1 -- ann\n, 'it''s', 'a\\'b'", "select ? , ?"},
        {"INSERT INTO t VALUES ($1, $2), (%s, %(name)s),(?3, ?)", "INSERT INTO t VALUES (?)"},
        {"SELECT $q$ann's$q$ FROM t WHERE a = 'never closed", "SELECT ? FROM t WHERE a = ?"},
    };
    Buffer shape = {0};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        query_shape_of_sql(slice_of(CASES[i][0]), &shape);
        assert_string_equal(buffer_text(&shape), CASES[i][1]);
    }
    query_shape_of_key(slice_of("users/42-v3/mail:ann@example.com?token=secret"), &shape);
    assert_string_equal(buffer_text(&shape), "users/?/mail:?");
    buffer_release(&shape);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markers_count_a_comb),
        cmocka_unit_test(order_suggests_a_comb_but_gives_no_count),
        cmocka_unit_test(one_query_in_each_of_many_requests_is_no_comb),
        cmocka_unit_test(a_cheap_loop_is_not_worth_a_finding),
        cmocka_unit_test(a_long_wait_is_one_slow_query),
        cmocka_unit_test(identical_calls_should_be_made_once),
        cmocka_unit_test(transactions_and_skipped_markers_are_not_teeth),
        cmocka_unit_test(one_shape_from_two_places_is_counted_for_each),
        cmocka_unit_test(merged_stacks),
        cmocka_unit_test(an_embedded_database_is_judged_by_its_work_for_each_statement),
        cmocka_unit_test(requests_that_run_into_each_other_are_no_comb),
        cmocka_unit_test(one_call_works_before_its_wait_and_a_loop_all_the_way_through),
        cmocka_unit_test(traced_waits_are_separate_calls),
        cmocka_unit_test(the_outermost_call_decides_its_kind),
        cmocka_unit_test(blame_steps_up_from_a_shared_wrapper_only),
        cmocka_unit_test(blocking_matters_only_where_someone_waits),
        cmocka_unit_test(only_a_request_is_told_to_run_its_program_later),
        cmocka_unit_test(processor_time_in_system_calls_is_a_comb),
        cmocka_unit_test(shapes_hold_no_literals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
