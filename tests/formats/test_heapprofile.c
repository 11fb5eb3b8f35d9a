#include "tests/support/json_profiles.h"

TEST(bytes_come_from_nodes_and_counts_from_samples)
{
    Profile profile = profile_from_json(
        "{'head':{'callFrame':{'functionName':'(root)'},'selfSize':0,'id':1,'children':["
        "{'callFrame':{'functionName':'a'},'children':[{'callFrame':{'functionName':'b'},'id':3,'selfSize':900}],"
        "'id':2,'selfSize':100}]},'samples':[{'size':1,'nodeId':3},{'nodeId':3},{'nodeId':2},{'nodeId':77}]}");
    assert_stacks(&profile, "a 100\na;b 900\n");
    assert_near(cost_of(&profile, "samples", "b").self, 2, 0);
    assert_int_equal(profile.metrics.items[0].type.kind, KIND_HEAP);
    profile_release(&profile);
}

TEST(a_tree_may_nest_very_deep)
{
    enum { DEPTH = 100000 };
    Buffer nodes = {0};
    for (size_t i = 0; i < DEPTH; i++)
        buffer_add_text(&nodes, "{'callFrame':{'functionName':'f'},'selfSize':1,'children':[");
    for (size_t i = 0; i < DEPTH; i++)
        buffer_add_text(&nodes, "]}");
    Profile profile = profile_from_json("{'head':%s}", buffer_text(&nodes));
    assert_int_equal(profile_stack_count(&profile), DEPTH);
    assert_near(cost_of(&profile, NULL, "f").total, DEPTH, 0);
    assert_int_equal(profile.metrics.items[0].type.counts, COUNTS_UNKNOWN);
    profile_release(&profile);
    buffer_release(&nodes);
}

TEST(a_real_recording_keeps_its_bytes)
{
    Profile profile = profile_from_file("testdata/corpus/node/storefront-5.heapprofile.gz");
    assert_near(total_of(&profile, "retained"), 30287464, 0);
    profile_release(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_come_from_nodes_and_counts_from_samples),
        cmocka_unit_test(a_tree_may_nest_very_deep),
        cmocka_unit_test(a_real_recording_keeps_its_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
