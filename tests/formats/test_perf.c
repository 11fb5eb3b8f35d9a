#include "tests/support/profiles.h"

#define CHAIN "\t          401de0 work+0x10 (/app/bin/shop)\n\t          410ad0 main+0x1e (/app/bin/shop)\n"
#define HEADER "shop  7310  8120.250000:       1000 cpu-clock: \n"
#define SAMPLE HEADER CHAIN "\n"

static void assert_read(const char *text, const char *stacks, size_t skipped, size_t cut)
{
    Profile profile = profile_from_text(text);
    assert_string_equal(profile.runs.items[0].format, "perf");
    assert_stacks(&profile, stacks);
    assert_int_equal(warning_count(&profile, "skipped-lines"), skipped);
    assert_int_equal(warning_count(&profile, "cut-short"), cut);
    profile_release(&profile);
}

TEST(every_header_layout_is_read)
{
    static const struct {
        const char *header, *thread, *metric;
        double weight;
    } CASES[] = {
        {"dd 29776 666709.771979:   10101010 cpu-clock: ", "dd", "cpu-clock", 10101010},
        {"pool 2: io  42/43 [001]  2103.594688123:   7 cycles:uppp:", "pool 2: io", "cycles", 7},
        {"Gecko\t25122 [007] 115539.936601:\t\t1000 task-clock:u:", "Gecko", "task-clock", 1000},
        {"ab 33 [001]  8120.250000: sched:sched_switch: prev_comm=a prev_pid=4", "ab", "sched:sched_switch", 1},
        {"Worker 1  7314 cycles: ", "Worker 1", "cycles", 1},
        {"worker  7314     250000 cycles: ", "worker", "cycles", 250000},
        {":7314  7314  1.000000: ", "thread 1", "samples", 1},
        {"gzip  4294 [000] U     1.000000: cycles: ", "gzip", "cycles", 1},
        {"gzip     250000 cycles: ", "gzip", "cycles", 250000},
        {"    250000 cycles: ", "", "cycles", 250000},
        {"cycles: ", "", "cycles", 1},
        {"gzip  4294/4294  ", "gzip", "samples", 1},
        {"", "", "samples", 1}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Buffer text = {0};
        buffer_printf(&text, "%s\n" CHAIN "\n%s\n" CHAIN, CASES[i].header, CASES[i].header);
        Profile profile = profile_from_bytes(buffer_slice(&text));
        assert_near(cost_of(&profile, CASES[i].metric, "work").self, 2 * CASES[i].weight, 0);
        assert_slice_is(profile_string(&profile, profile.threads.items[0].name), CASES[i].thread);
        assert_int_equal(profile.warnings.count, 0);
        profile_release(&profile);
        buffer_release(&text);
    }
}

TEST(a_sample_without_a_chain_is_one_line)
{
    assert_read("    dd  4333  2110.650417:  5 cpu-clock:  5627137a7182 deflate+0x39 (/usr/bin/dd)\n"
                "    dd  4333  2110.650517:  6 cpu-clock:        401000 add (/usr/bin/dd)",
                "add 6\ndeflate 5\n", 0, 0);
}

TEST(events_never_add_up)
{
    Profile profile = profile_from_text("a 1 1.000000: 5 cycles:u:\n" CHAIN "\na 1 1.000001: 7 instructions:u:\n" CHAIN
                                        "\na 1 1.000002: 9 cycles:k:\n" CHAIN);
    assert_near(total_of(&profile, NULL), 5, 0);
    assert_near(total_of(&profile, "instructions"), 7, 0);
    assert_near(total_of(&profile, "cycles:k"), 9, 0);
    profile_release(&profile);
}

TEST(frames_say_whose_code_they_are)
{
    Profile profile = profile_from_text(HEADER "\tffffffff81000a62 nf_hook+0x62 ([nf_conntrack])\n"
                                               "\t 7f01 gettime ([vdso])\n"
                                               "\t 7f02 [unknown] (/srv/Files (x86)/z.so (deleted))\n"
                                               "\t 7f03 La/B;::outer->La/C;::inner+0x4 (/tmp/perf-12.map)\n"
                                               "\t 7f04 Ptr::operator->() const+0x4 (inlined)\n"
                                               "\t 7f04 _ZN4shop4openEv+0x4 (/app/shop)\n");
    assert_stacks(&profile, "shop::open;Ptr::operator->;a.B.outer;a.C.inner;[unknown];gettime;nf_hook 1000\n");
    assert_int_equal(function_named(&profile, "nf_hook")->flags, FUNCTION_KERNEL);
    assert_int_equal(function_named(&profile, "gettime")->flags, FUNCTION_NATIVE);
    assert_int_equal(function_named(&profile, "a.C.inner")->flags, FUNCTION_JIT);
    assert_true(function_named(&profile, "[unknown]")->flags & FUNCTION_UNRESOLVED);
    assert_slice_is(profile_string(&profile, function_named(&profile, "[unknown]")->module), "/srv/Files (x86)/z.so");
    assert_slice_is(profile_string(&profile, function_named(&profile, "Ptr::operator->")->module), "/app/shop");
    profile_release(&profile);
}

TEST(stream_lines_place_their_frames)
{
    Profile profile = profile_from_text(HEADER "\t 7f04 mix+0x4\n  hash.h:7 (inlined)\n"
                                               "\t 7f04 main+0x4 (/app/shop)\n  shop.c:40\n");
    assert_stacks(&profile, "main;mix 1000\n");
    const Frame *leaf = profile_frame_at(&profile, profile.metrics.items[0].samples.items[0].stack);
    assert_true(leaf->inlined);
    assert_int_equal(leaf->line, 7);
    assert_slice_is(profile_function_file(&profile, leaf->function), "hash.h");
    profile_release(&profile);
}

TEST(a_frame_that_is_only_given_as_inlined_is_in_the_library_that_its_source_is_beside)
{
    Profile profile = profile_from_text(HEADER "\t 30 mix+0x4\n  /src/zip/inc/hash.h:7 (inlined)\n"
                                               "\t 30 pack+0x4\n  /src/zip/core/pack.c:9 (inlined)\n"
                                               "\t 20 zip+0x4 (/lib/libzip.so)\n  /src/zip/api/zip.c:3\n"
                                               "\t 15 save+0x4\n  /src/disk/io/save.c:3 (inlined)\n"
                                               "\t 10 main+0x4 (/app/shop)\n  /src/shop/cmd/shop.c:40\n");
    assert_slice_is(profile_string(&profile, function_named(&profile, "mix")->module), "/lib/libzip.so");
    assert_slice_is(profile_string(&profile, function_named(&profile, "pack")->module), "/lib/libzip.so");
    assert_int_equal(function_named(&profile, "save")->module, NO_STRING);
    profile_release(&profile);
}

TEST(consecutive_samples_of_a_thread_abut)
{
    Profile profile = profile_from_text("a 1 1.001000: 1000000 cpu-clock:\n" CHAIN "\n"
                                        "swapper 0 [001] 1.001500: 1000000 cpu-clock:\n" CHAIN "\n"
                                        "a 1 1.002100: 1000000 cpu-clock:\n" CHAIN "\n"
                                        "a 1 1.500000: 1000000 cpu-clock:\n" CHAIN "\n");
    const Metric *metric = &profile.metrics.items[0];
    const Span *spans = metric->spans.items;
    assert_int_equal(profile.tracks.count, 2);
    assert_int_equal(spans[1].start_ns, spans[0].end_ns);
    assert_int_equal(spans[2].start_ns, 1499000000);
    assert_int_equal(metric->samples.items[spans[3].sample].state, STATE_IDLE);
    assert_near(profile.runs.items[0].duration_ns, 5e8, 0);
    profile_release(&profile);
}

TEST(other_lines_change_nothing)
{
    assert_read("$ perf script --pid 1234\n[ perf record: Woken up 1 times ]\n```\n# cmdline : perf\n" SAMPLE
                "shop  7310  8120.250001: PERF_RECORD_EXIT(7310:7310):(1:1)\n" HEADER "\n"
                "\t          401de0 work+0x10 (/app/bin/shop)\n\n"
                "2026-01-01 12:00:00 INFO listening on port 8080\nadded 12 packages (cached)\nLost 3 chunks:\n"
                "\t          410ad0 main+0x1e (/app/bin/shop)\n\n```",
                "main;work 2000\n", 6, 0);
}

TEST(a_cut_sample_is_never_misread)
{
    const Slice whole = slice_of(SAMPLE SAMPLE);
    const size_t first_frame_end = strlen(SAMPLE HEADER) + slice_find_byte(slice_of(CHAIN), '\n');
    for (size_t size = strlen(SAMPLE) + 1; size <= whole.size; size++) {
        Profile profile = profile_from_bytes(slice_head(whole, size));
        bool is_whole = size >= whole.size - strlen("\n\n");
        bool is_between_frames = size == first_frame_end || size == first_frame_end + 1;
        assert_stacks(&profile, is_whole            ? "main;work 2000\n"
                                : is_between_frames ? "main;work 1000\nwork 1000\n"
                                                    : "main;work 1000\n");
        assert_int_equal(profile.runs.items[0].cut_short, !is_whole);
        assert_int_equal(VECTOR_LAST(&profile.metrics.items[0].samples).truncated, is_between_frames);
        profile_release(&profile);
    }
}

TEST(a_cut_gzip_stream_is_read_as_far_as_it_goes)
{
    Buffer bytes = testing_read_file("testdata/corpus/native/logship-0.perf.txt.gz");
    Profile whole = profile_from_bytes(buffer_slice(&bytes));
    Profile half = profile_from_bytes(slice_head(buffer_slice(&bytes), bytes.size / 2));
    assert_int_equal(whole.warnings.count, 0);
    assert_int_equal(warning_count(&half, "cut-short"), 1);
    assert_near(total_of(&half, NULL) / total_of(&whole, NULL), 0.5, 0.2);
    profile_release(&whole);
    profile_release(&half);
    buffer_release(&bytes);
}

TEST(a_chain_at_the_kernels_limit_is_truncated)
{
    for (int depth = 126; depth <= 128; depth++) {
        Buffer text = {0};
        buffer_add_text(&text, HEADER);
        for (int i = 0; i < depth; i++)
            buffer_add_text(&text, "\t 401de0 descend (/app/shop)\n");
        Profile profile = profile_from_bytes(buffer_slice(&text));
        assert_int_equal(profile.metrics.items[0].samples.items[0].truncated, depth == 127);
        profile_release(&profile);
        buffer_release(&text);
    }
}

TEST(every_kind_of_core_adds_to_one_metric)
{
    static const char *const PAIRS[][2] = {{"cpu_atom/cycles/P", "cpu_core/cycles/P"},
                                           {"cpu_atom/cycles:Pu/", "cpu_core/cycles:Pu/"},
                                           {"armv8_cortex_a55/cycles/", "armv8_cortex_a76/cycles/"},
                                           {"apple_icestorm_pmu/cycles/u", "apple_firestorm_pmu/cycles/u"}};
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++) {
        Buffer text = {0};
        buffer_printf(&text, "a 1 1.000000: 5 %s:\n" CHAIN "\na 1 1.000001: 70 %s:\n" CHAIN, PAIRS[i][0], PAIRS[i][1]);
        Profile profile = profile_from_bytes(buffer_slice(&text));
        assert_int_equal(profile.metrics.count, 1);
        assert_near(total_of(&profile, "cycles"), 75, 0);
        profile_release(&profile);
        buffer_release(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_core_adds_to_one_metric),

        cmocka_unit_test(every_header_layout_is_read),
        cmocka_unit_test(a_sample_without_a_chain_is_one_line),
        cmocka_unit_test(events_never_add_up),
        cmocka_unit_test(frames_say_whose_code_they_are),
        cmocka_unit_test(stream_lines_place_their_frames),
        cmocka_unit_test(a_frame_that_is_only_given_as_inlined_is_in_the_library_that_its_source_is_beside),
        cmocka_unit_test(consecutive_samples_of_a_thread_abut),
        cmocka_unit_test(other_lines_change_nothing),
        cmocka_unit_test(a_cut_sample_is_never_misread),
        cmocka_unit_test(a_cut_gzip_stream_is_read_as_far_as_it_goes),
        cmocka_unit_test(a_chain_at_the_kernels_limit_is_truncated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
