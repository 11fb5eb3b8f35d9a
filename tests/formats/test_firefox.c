#include "tests/support/json_profiles.h"

#define VERNIER(categories)                                                                                            \
    "'meta':{'product':'Ruby/Vernier','preprocessedProfileVersion':48,'interval':1,'categories':[" categories "]}"
#define META VERNIER("{'name':'Ruby'},{'name':'Idle'},{'name':'Stalled'}")

/* Stack 0 is main, 1 is main;work, 2 is main;sleep, and 3 and 4 are that again in categories 1 and 2. */
#define TABLES                                                                                                         \
    "'funcTable':{'name':[0,1,2],'fileName':[3,3,4],'lineNumber':[1,10,null]},"                                        \
    "'frameTable':{'func':[0,1,2],'line':[2,11,0]},"                                                                   \
    "'stackTable':{'frame':[0,1,2,2,2],'prefix':[null,0,0,0,0],'category':[0,1000,0,1,2]},"                            \
    "'stringArray':['main','work','sleep','app.rb','<cfunc>','GC pause','Thread Running','sql','GC start']"

#define SAMPLES "'samples':{'stack':[1,3,4,1],'time':[10,12,16,18],'weight':[1,2,1,3]}"
#define STATES                                                                                                         \
    "a work:11 running 10-12 x1\na sleep:0 waiting 12-16 x2\na sleep:0 stalled 16-18 x1\na work:11 running 18-24 x3\n"

static const char *field_of(Profile *profile, size_t marker, const char *key)
{
    StringId id = profile_add_string(profile, slice_of(key));
    return profile_string(profile, profile_marker_field(profile, &profile->markers.items[marker], id)).data;
}

TEST(vernier_time_comes_from_timestamps)
{
    Profile profile = profile_from_json("{'threads':[{'name':'a'," SAMPLES "," TABLES "}]," META "}");
    assert_timeline(&profile, STATES);
    assert_stacks(&profile, "main;sleep 6000000\nmain;work 8000000\n");
    assert_near(total_of(&profile, "samples"), 7, 0);
    assert_int_equal(function_named(&profile, "sleep")->file, NO_STRING);
    assert_int_equal(function_named(&profile, "work")->line, 10);
    const Run *run = profile.runs.items;
    assert_string_equal(run->format, "vernier");
    assert_string_equal(run->runtime, "ruby");
    assert_true(run->has_states && run->has_clock);
    assert_near(run->duration_ns, 14e6, 0);
    profile_release(&profile);
}

TEST(misnumbered_states_are_found_by_their_repeated_row)
{
    Profile profile = profile_from_json("{" VERNIER(
        "{'name':'Kernel'},{'name':'gem'},{'name':'Rails'}") ",'threads':[{'name':'a'," SAMPLES "," TABLES "}]}");
    assert_timeline(&profile, STATES);
    assert_int_equal(function_named(&profile, "main")->flags, 0);
    profile_release(&profile);
}

TEST(a_pause_is_charged_once_to_the_thread_that_ran)
{
    const char *markers = "'markers':{'name':[5,8],'startTime':[11,11],'endTime':[13,null],'phase':[1,0],"
                          "'data':[{'type':'GC_PAUSE','gc_by':'newobj'},null]}";
    Profile profile = profile_from_json(
        "{" META ",'threads':[{'name':'a','samples':{'stack':[3,3],'time':[10,14],'weight':[4,1]},%s," TABLES "},"
        "{'name':'b','samples':{'stack':[1,0],'time':[10,14],'weight':[2,1]},%s," TABLES "}]}",
        markers, markers);
    assert_timeline(&profile, "a sleep:0 waiting 10-14 x4\na sleep:0 waiting 14-15 x1\n"
                              "b work:11 running 10-11 x2\nb work:11 gc 11-13 x0\nb work:11 running 13-14 x0\n"
                              "b main:2 running 14-15 x1\n");
    assert_int_equal(profile.markers.count, 2);
    assert_int_equal(profile.markers.items[0].track, 1);
    assert_string_equal(field_of(&profile, 0, "gc_by"), "newobj");
    profile_release(&profile);
}

TEST(a_thread_that_woke_between_samples_owns_the_pause)
{
    Profile profile =
        profile_from_json("{" META ",'threads':[{'name':'a','samples':{'stack':[1],'time':[10]}," TABLES "},"
                          "{'name':'b','samples':{'stack':[3,1],'time':[10,14]}," TABLES ","
                          "'markers':{'name':[6,5],'startTime':[11,12],'endTime':[18,14]}}]}");
    assert_timeline(&profile, "a work:11 running 10-14 x1\n"
                              "b sleep:0 waiting 10-12 x1\nb work:11 gc 12-14 x0\nb work:11 running 14-18 x1\n");
    assert_int_equal(profile.markers.count, 1);
    profile_release(&profile);
}

TEST(markers_keep_their_payload)
{
    Profile profile = profile_from_json("{" META ",'threads':[{" SAMPLES "," TABLES
                                        ",'markers':{'name':[7],'startTime':[11],'endTime':[12.5],'data':["
                                        "{'type':'sql','sql':'SELECT \\'a\\'','name':null,'binds':[ 1,\n 'a \\' b' "
                                        "],'hit':true,'cause':{'stack':1}}]}}]}");
    const Marker *marker = profile.markers.items;
    assert_slice_is(profile_string(&profile, marker->name), "sql");
    assert_int_equal(marker->end_ns - marker->start_ns, 1500000);
    assert_int_equal(profile_frame_at(&profile, marker->stack)->line, 11);
    assert_int_equal(marker->field_count, 3);
    assert_string_equal(field_of(&profile, 0, "sql"), "SELECT \"a\"");
    assert_string_equal(field_of(&profile, 0, "binds"), "[1,\"a \\\" b\"]");
    assert_string_equal(field_of(&profile, 0, "hit"), "true");
    profile_release(&profile);
}

TEST(threads_of_one_name_keep_their_own_tracks)
{
    Profile profile = profile_from_json("{" META ",'threads':[{'name':'pool.rb:3 (80)'," SAMPLES "," TABLES "},"
                                        "{'name':'pool.rb:3 (96)'," SAMPLES "," TABLES "},{" SAMPLES "," TABLES "}]}");
    assert_int_equal(profile.tracks.count, 3);
    assert_int_equal(profile.threads.count, 2);
    assert_slice_is(profile_string(&profile, profile.threads.items[0].name), "pool.rb:3");
    assert_slice_is(profile_string(&profile, profile.threads.items[1].name), "thread 3");
    profile_release(&profile);
}

TEST(allocations_are_a_second_metric)
{
    Profile profile = profile_from_json("{" META ",'threads':[{" SAMPLES "," TABLES
                                        ",'jsAllocations':{'stack':[1,1,0],'weight':[1,1,1]}}]}");
    assert_int_equal(profile.metrics.items[profile.default_metric].type.kind, KIND_WALL);
    assert_near(cost_of(&profile, "allocations", "work").self, 2, 0);
    profile_release(&profile);
}

TEST(retained_memory_is_a_heap)
{
    const char *signs[][2] = {{"retained memory", "samples"}, {"", "bytes"}};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        Profile profile = profile_from_json("{" META ",'threads':[{'name':'%s'," TABLES ",'samples':"
                                            "{'stack':[1,1],'time':[0,0],'weight':[40,80],'weightType':'%s'}}]}",
                                            signs[i][0], signs[i][1]);
        assert_int_equal(profile.metrics.items[0].type.kind, KIND_HEAP);
        assert_near(total_of(&profile, "retained"), 120, 0);
        assert_near(total_of(&profile, "samples"), 2, 0);
        assert_timeline(&profile, "");
        profile_release(&profile);
    }
}

TEST(samply_gives_modules_addresses_and_waits)
{
    Profile profile = profile_from_json(
        "{'meta':{'interval':2,'preprocessedProfileVersion':49,'categories':[{'name':'User'},{'name':'Kernel'}]},"
        "'threads':[{'name':'t','stringArray':['_ZN3app3runEv','0x1f','app','vmlinux'],"
        "'resourceTable':{'name':[2,3],'type':[1,1]},'funcTable':{'name':[0,1],'resource':[0,1]},"
        "'frameTable':{'func':[0,1],'category':[0,1]},'stackTable':{'frame':[0,1],'prefix':[null,0]},"
        "'samples':{'stack':[0,0,1],'timeDeltas':[2,2.5,6],'weight':[1,1,3],'threadCPUDelta':[0,2000,0]}}]}");
    assert_string_equal(profile.runs.items[0].format, "firefox");
    assert_timeline(&profile,
                    "t app::run:0 running 0-2 x1\nt app::run:0 running 2-4.5 x1\nt 0x1f:0 waiting 4.5-10.5 x3\n");
    assert_near(total_of(&profile, "wall"), 10e6, 0);
    const Function *address = function_named(&profile, "0x1f");
    assert_int_equal(address->flags, FUNCTION_NATIVE | FUNCTION_KERNEL | FUNCTION_UNRESOLVED);
    assert_slice_is(profile_string(&profile, address->module), "vmlinux");
    profile_release(&profile);
}

TEST(later_versions_share_their_tables)
{
    Profile strings = profile_from_json(
        "{'meta':{'interval':1},'threads':[{'funcTable':{'name':[1]},'frameTable':{'func':[0]},"
        "'stackTable':{'frame':[0],'prefix':[null]},'samples':{'stack':[0],'time':[1],'weight':null}}],"
        "'shared':{'stringArray':['a','b']}}");
    assert_stacks(&strings, "b 1000000\n");
    profile_release(&strings);

    Profile all = profile_from_json(
        "{'meta':{'interval':1,'categories':[{'name':'Idle'}]},'shared':{'stringArray':['a','b','a.js'],"
        "'sources':{'filename':[2]},'funcTable':{'name':[0,1],'source':[0,0],'flags':[8,0]},"
        "'frameTable':{'func':[0,1],'category':[0,null]},'stackTable':{'frame':[0,1],'prefixOffset':[0,1]}},"
        "'threads':[{'samples':{'stack':[1],'time':[1]}},{'samples':{'stack':[0,null],'time':[1,2]}}]}");
    assert_timeline(&all, "thread 1 b:0 idle 0-1 x1\nthread 2 a:0 idle 0-1 x1\nthread 2 running 1-2 x1\n");
    assert_slice_is(profile_string(&all, function_named(&all, "a")->file), "a.js");
    assert_int_equal(function_named(&all, "b")->file, NO_STRING);
    profile_release(&all);
}

TEST(tables_that_do_not_fit_are_refused)
{
    const char *cases[][2] = {{"a stack refers to a row", "'samples':{'stack':[5],'time':[1]}"},
                              {"a stack refers to a row", "'samples':{'stack':[-7],'time':[1]}"},
                              {"columns of samples differ", "'samples':{'stack':[1,1],'time':[1]}"},
                              {"columns of samples differ", "'samples':{'stack':[1]}"},
                              {"weight is negative", "'samples':{'stack':[1],'time':[1],'weight':[-1]}"},
                              {"after its caller", "'stackTable':{'prefix':[1,0,0,0,0]}," SAMPLES},
                              {"refers to a row", "'frameTable':{'func':[0,null,2]}," SAMPLES},
                              {"markers.data refers to a row", "'markers':{'name':[7],'data':[{'cause':{'stack':9}}]}"},
                              {"no samples", "'name':'a'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_json_refused(cases[i][0], "{" META ",'threads':[{" TABLES ",%s}]}", cases[i][1]);
    assert_json_refused("comes twice", "{" META ",'shared':{},'threads':[{" SAMPLES "," TABLES "}],'shared':{}}");
    assert_json_refused("meta.interval", "{'meta':{'interval':null},'threads':[{" SAMPLES "," TABLES "}]}");
}

TEST(a_real_recording_has_no_gaps_or_overlaps)
{
    Profile profile = profile_from_file("testdata/corpus/ruby/history-objects.vernier.json.gz");
    const Metric *wall = &profile.metrics.items[0];
    size_t pauses = 0;
    for (size_t i = 1; i < wall->spans.count; i++) {
        const Span *span = &wall->spans.items[i];
        assert_true(span->track != span[-1].track || span->start_ns == span[-1].end_ns);
        pauses += wall->samples.items[span->sample].state == STATE_GC;
    }
    assert_true(pauses > 500);
    assert_near(total_of(&profile, "allocations"), 5285, 0);
    profile_release(&profile);
}

/* The first tick came late, so 2,000 ticks of its length would make three seconds. */
TEST(a_last_sample_ends_when_the_recording_or_its_thread_did)
{
    const char *sleeps = "'samples':{'stack':[1,3],'time':[10,11.5],'weight':[1,2000]}";
    Profile profile =
        profile_from_json("{" META ",'threads':[{'name':'a',%s," TABLES ",'markers':{'name':[7],"
                          "'startTime':[11],'endTime':[1011.5],'data':[{'cause':{'stack':2}}]}},"
                          "{'name':'b',%s," TABLES "},{'name':'c','unregisterTime':511.5,%s," TABLES "}]}",
                          sleeps, sleeps, sleeps);
    assert_near(cost_of(&profile, NULL, "sleep").self, 1e9 + 1e9 + 0.5e9, 0);
    profile_release(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_last_sample_ends_when_the_recording_or_its_thread_did),

        cmocka_unit_test(vernier_time_comes_from_timestamps),
        cmocka_unit_test(misnumbered_states_are_found_by_their_repeated_row),
        cmocka_unit_test(a_pause_is_charged_once_to_the_thread_that_ran),
        cmocka_unit_test(a_thread_that_woke_between_samples_owns_the_pause),
        cmocka_unit_test(markers_keep_their_payload),
        cmocka_unit_test(threads_of_one_name_keep_their_own_tracks),
        cmocka_unit_test(allocations_are_a_second_metric),
        cmocka_unit_test(retained_memory_is_a_heap),
        cmocka_unit_test(samply_gives_modules_addresses_and_waits),
        cmocka_unit_test(later_versions_share_their_tables),
        cmocka_unit_test(tables_that_do_not_fit_are_refused),
        cmocka_unit_test(a_real_recording_has_no_gaps_or_overlaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
