/* The three forms of a `node --prof` recording. */
#include "tests/support/profiles.h"

#define LOG                                                                                                            \
    "v8-version,12,4,254,21,-node.56,0\n"                                                                              \
    "shared-library,/usr/bin/node,0x9000,0xa000,0\n"                                                                   \
    "shared-library,/usr/bin/node,0x9000,0x9100,0\n"                                                                   \
    "code-creation,JS,9,1,0x100,256,main /app/a.js:1:9,0x1,~\n"                                                        \
    "code-creation,JS,9,1,0x200,256,work /app/a.js:5:9,0x2,~\n"

static void assert_reads(const char *text, const char *stacks)
{
    Profile profile = profile_from_text(text);
    assert_stacks(&profile, stacks);
    assert_int_equal(profile.warnings.count, 0);
    profile_release(&profile);
}

TEST(tiers_are_one_function)
{
    Profile profile = profile_from_text(LOG "code-creation,JS,13,2,0x300,16,work /app/a.js:5:9,0x2,*\n"
                                            "tick,0x210,1000,0,0x0,0,0x110\ntick,0x301,2000,0,0x0,0,0x110\n");
    assert_stacks(&profile, "main;work 2000000\n");
    assert_int_equal(profile.functions.count, 2);
    assert_int_equal(function_named(&profile, "work")->line, 5);
    assert_true(profile.runs.items[0].has_clock);
    profile_release(&profile);
}

TEST(code_is_moved_overwritten_and_deleted)
{
    assert_reads(LOG "code-move,0x200,0x500\ntick,0x5ff,1,0,0x0,0,0x210,0x110\n", "main;work 1\n");
    assert_reads(LOG "code-creation,JS,9,1,0x280,8,new /a.js:1:1\ntick,0x281,1,0,0x0,0,0x210\n", "new 1\n");
    assert_reads(LOG "tick,0x210,1,0,0x0,0\ncode-move,0x100,0x200\ntick,0x210,1,0,0x0,0\n", "main 1\nwork 1\n");
    assert_reads(LOG "code-delete,0x200\ntick,0x210,1,0,0x0,0,0x110\n", "main;[native] 1\n");
}

TEST(a_tick_is_put_together_as_v8_does)
{
    assert_reads(LOG "tick,0x9800,1,0,0x210,0,0x110\n", "main;work;[node] 1\n");
    assert_reads(LOG "tick,0x210,1,0,0x9800,0,0x110\n", "main;work 1\n");
    assert_reads(LOG "tick,0x210,1,1,0x9800,6,0x9010,0x110\n", "main;[node] 1\n");
    assert_reads(LOG "tick,0x210,1,0,0x0,0,overflow,-100,+100\n", "work;main;work 1\n");
    assert_reads(LOG "code-creation,BytecodeHandler,0,1,0x9200,8,Add\ntick,0x9201,1,0,0x0,0,0x110\n", "main 1\n");
}

TEST(states_follow_the_version)
{
    Profile profile = profile_from_text(LOG "tick,0x9800,1,0,0x0,1,0x110\ntick,0x9800,2,0,0x0,8\n");
    assert_int_equal(profile.metrics.items[0].samples.items[0].state, STATE_GC);
    assert_int_equal(profile.metrics.items[0].samples.items[1].state, STATE_IDLE);
    profile_release(&profile);
    assert_reads("v8-version,6,0,287,53,0\ntick,0x1,1,0,0x0,5\n", "(idle) 1\n");
    assert_reads(LOG "tick,0x9800,1,0,0x0,5\n", "[node] 1\n");
}

TEST(names_and_paths_are_told_apart)
{
    static const char *const CASES[][3] = {
        {"get total /my shop/a.js:1:2", "get total", "/my shop/a.js"},
        {" file:///my%20shop/a.mjs:1:2", "(anonymous)", "/my shop/a.mjs"},
        {"emit node:events:1:2", "emit", "node:events"},
        {"f C:\\\\my shop\\\\a.js:1:2", "f", "C:\\my shop\\a.js"},
        {"gr\\xc3\\xb6\\x2C /caf\\xe9/\\u20ac.js:1:2", "gr\xc3\xb6,", "/caf\xc3\xa9/\xe2\x82\xac.js"},
        {"\"a,b native array.js:1:2\"", "a,b", "native array.js"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Buffer log = {0};
        buffer_printf(&log, LOG "code-creation,JS,9,1,0x400,8,%s,0x3,~\ntick,0x400,1,0,0x0,0\n", CASES[i][0]);
        Profile profile = profile_from_bytes(buffer_slice(&log));
        assert_slice_is(profile_string(&profile, function_named(&profile, CASES[i][1])->file), CASES[i][2]);
        profile_release(&profile);
        buffer_release(&log);
    }
}

TEST(junk_is_counted_and_a_cut_tick_is_dropped)
{
    Profile profile =
        profile_from_text("$ cat v8.log\n" LOG "heap-capacity,1\ntick,0x110,1,0,0x0,0\ntick,0x210,2,0,0x0,0");
    assert_stacks(&profile, "main 1\n");
    assert_int_equal(warning_count(&profile, "skipped-lines"), 1);
    assert_true(profile.runs.items[0].cut_short);
    profile_release(&profile);
}

#define CODE                                                                                                           \
    "{\"code\":[{\"name\":\"/lib/libc.so.6\",\"type\":\"SHARED_LIB\"},{\"name\":\"write@@GLIBC_2\",\"type\":\"CPP\"}," \
    "{\"name\":\"main /app/a.js:1:9\",\"type\":\"JS\"},{\"name\":\"a+\",\"type\":\"CODE\",\"kind\":\"RegExp\"}],"

TEST(preprocessed_json_indexes_its_code)
{
    Profile profile = profile_from_text(CODE "\"ticks\":[{\"tm\":1,\"vm\":0,\"s\":[1,0,-1,77,2,0]},"
                                             "{\"tm\":2,\"vm\":0,\"s\":[3,0,2,0]}]}");
    assert_stacks(&profile, "main;RegExp: a+ 1000\nmain;write 1000\n");
    assert_slice_is(profile_string(&profile, function_named(&profile, "write")->module), "/lib/libc.so.6");
    profile_release(&profile);
    assert_reads("{\"ticks\":[{\"s\":[0,0],\"vm\":0,\"tm\":1}],\"code\":[{\"type\":\"JS\",\"name\":\"f /a.js:1:1\"}]}",
                 "f 1\n");
    assert_refused(slice_of(CODE "\"ticks\":[{\"s\":[4,0]}]}"), "not listed");
    assert_refused(slice_of(CODE "\"ticks\":[]}"), "no samples");
}

TEST(clinic_ticks_are_root_first)
{
    assert_reads("[[],[{\"name\":\"main /app/a.js:1:9\",\"type\":\"JS\",\"kind\":\"Opt\"},"
                 "{\"name\":\"ArrayMap\",\"type\":\"CODE\",\"kind\":\"Builtin\"}]]",
                 "[native] 1\nmain;Builtin: ArrayMap 1\n");
}

TEST(real_recordings_show_what_was_planted)
{
    Profile log = profile_from_file("testdata/corpus/node/storefront-4.v8.log.gz");
    assert_near(total_of(&log, "samples"), 3084, 0);
    assert_near(cost_of(&log, "samples", "checkQuery").total / 3084, 0.50, 0.02);
    assert_int_equal(log.warnings.count, 0);
    profile_release(&log);
    Profile json = profile_from_file("testdata/corpus/node/storefront-6.v8.json.gz");
    assert_near(total_of(&json, "samples"), 3505, 0);
    assert_near(cost_of(&json, "samples", "packBody").total / 3505, 0.55, 0.02);
    profile_release(&json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tiers_are_one_function),
                                       cmocka_unit_test(code_is_moved_overwritten_and_deleted),
                                       cmocka_unit_test(a_tick_is_put_together_as_v8_does),
                                       cmocka_unit_test(states_follow_the_version),
                                       cmocka_unit_test(names_and_paths_are_told_apart),
                                       cmocka_unit_test(junk_is_counted_and_a_cut_tick_is_dropped),
                                       cmocka_unit_test(preprocessed_json_indexes_its_code),
                                       cmocka_unit_test(clinic_ticks_are_root_first),
                                       cmocka_unit_test(real_recordings_show_what_was_planted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
