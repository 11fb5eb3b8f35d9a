/* Memory, vectors, and the tables that are built on them. */
#include "base/tables/key_table.h"
#include "base/tables/string_table.h"
#include "base/tables/trie_queue.h"
#include "tests/support/testing.h"

enum { MANY = 20000 };

TEST(memory_is_counted_until_it_is_freed)
{
    size_t before = memory_in_use();
    IdVector ids = {0};
    for (uint32_t i = 0; i < MANY; i++)
        VECTOR_PUSH(&ids, i);
    assert_int_equal(VECTOR_LAST(&ids), MANY - 1);
    assert_true(memory_in_use() >= before + MANY * sizeof(uint32_t));
    VECTOR_RELEASE(&ids);
    assert_int_equal(memory_in_use(), before);
}

/* Finding ids are made from it. This is XXH3's published value. */
TEST(the_hash_never_changes)
{
    assert_true(hash_bytes((Slice){0}) == 0x2d06800538d394c2U);
}

TEST(rows_with_one_hash_are_all_found)
{
    HashIndex index = {0};
    for (uint32_t id = 0; id < 200; id++)
        hash_index_add(&index, id % 2 ? UINT32_MAX : 0, id);
    HashProbe probe = hash_index_probe(&index, UINT32_MAX);
    uint32_t sum = 0;
    for (uint32_t id; (id = hash_index_next(&index, &probe)) != NONE;)
        sum += id;
    assert_int_equal(sum, 100 * 100);
    hash_index_release(&index);
}

TEST(keys_are_numbered_in_order)
{
    KeyTable table = {0};
    assert_int_equal(key_table_find(&table, 0), NONE);
    for (int round = 0; round < 2; round++)
        for (uint32_t i = 0; i < MANY; i++)
            assert_int_equal(key_table_add(&table, id_pair(i, NONE)), i);
    assert_int_equal(key_table_find(&table, 0), NONE);
    key_table_release(&table);
}

TEST(keys_that_count_from_one_may_stop_doing_so)
{
    static const uint64_t KEYS[] = {1, 2, 3, 5, 4, 0, UINT64_MAX, 6};
    KeyTable table = {0};
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < COUNT_OF(KEYS); i++) {
            assert_int_equal(key_table_find(&table, KEYS[i]), round == 0 ? NONE : i);
            assert_int_equal(key_table_add(&table, KEYS[i]), i);
            assert_int_equal(table.keys.items[i], KEYS[i]);
        }
    }
    key_table_release(&table);
    assert_int_equal(key_table_find(&table, 1), NONE);
}

TEST(strings_that_are_added_together_may_repeat_each_other)
{
    StringTable table = {0};
    string_table_add(&table, slice_of("old"));
    const Slice texts[] = {slice_of("new"), slice_of("old"), slice_of(""), slice_of("new")};
    StringId ids[COUNT_OF(texts)];
    string_table_add_all(&table, texts, COUNT_OF(texts), ids);
    assert_memory_equal(ids, ((StringId[]){1, 0, 2, 1}), sizeof ids);
    assert_int_equal(string_table_find(&table, slice_of("new")), 1);
    string_table_release(&table);
}

TEST(strings_never_move_and_may_hold_anything)
{
    StringTable table = {0};
    Slice first = string_table_get(&table, string_table_add(&table, (Slice){"a\0b", 3}));
    Buffer text = {0};
    for (uint32_t i = 1; i < MANY; i++) {
        buffer_truncate(&text, 0);
        buffer_printf(&text, "%*u", i == 9 ? 100000 : 1, i);
        assert_int_equal(string_table_add(&table, buffer_slice(&text)), i);
        assert_string_equal(string_table_get(&table, i).data, buffer_text(&text));
    }
    assert_ptr_equal(string_table_get(&table, 0).data, first.data);
    assert_int_equal(string_table_add(&table, (Slice){"a\0b", 3}), 0);
    assert_int_equal(string_table_find(&table, slice_of("a")), NONE);
    buffer_release(&text);
    string_table_release(&table);
}

static bool is_under(const Trie *trie, uint32_t node, uint32_t ancestor)
{
    while (node != NONE && node != ancestor)
        node = trie->nodes.items[node].parent;
    return node == ancestor;
}

TEST(a_random_trie_is_walked_subtree_by_subtree)
{
    Trie trie = {0};
    assert_int_equal(trie_append(&trie, NONE, 0), 0);
    uint64_t seed = 1;
    for (int path = 0; path < 200; path++)
        for (uint32_t node = NONE, depth = testing_random(&seed, 7); depth > 0; depth--)
            node = trie_add(&trie, node, testing_random(&seed, 4));
    TrieVisit *visits = trie_depth_first(&trie);
    for (uint32_t at = 0; at < trie.nodes.count; at++) {
        assert_int_equal(trie_find(&trie, trie.nodes.items[at].parent, trie.nodes.items[at].label), at);
        assert_int_equal(trie_find(&trie, at, 4), NONE);
        for (uint32_t other = 0; other < trie.nodes.count; other++)
            assert_int_equal(is_under(&trie, visits[other].node, visits[at].node),
                             other >= at && other < visits[at].end);
    }
    memory_free(visits);
    trie_release(&trie);
}

TEST(whole_paths_reach_the_nodes_that_single_steps_do)
{
    Trie stepped = {0}, whole = {0};
    TriePaths paths = {0};
    IdVector labels = {0};
    VECTOR_RESERVE(&labels, 1);
    VECTOR_RESERVE(&stepped.nodes, 1);
    VECTOR_RESERVE(&whole.nodes, 1);
    uint64_t seed = 2;
    for (int path = 0; path < MANY; path++) {
        labels.count = testing_random(&seed, (uint32_t)labels.count + 1);
        for (uint32_t more = testing_random(&seed, 24); more > 0; more--)
            VECTOR_PUSH(&labels, testing_random(&seed, 3));
        uint32_t node = NONE, other = NONE;
        for (size_t i = 0; i < labels.count; i++)
            node = trie_add(&stepped, node, labels.items[i]);
        /* Some are added behind its back. */
        for (size_t i = 0; path % 5 == 0 && i < labels.count; i++)
            other = trie_add(&whole, other, labels.items[i]);
        TriePath alone = trie_path(&labels);
        trie_paths_add(&paths, &whole, &alone, 1, &other);
        assert_int_equal(other, node);
    }
    assert_int_equal(whole.nodes.count, stepped.nodes.count);
    VECTOR_RELEASE(&labels);
    trie_paths_release(&paths);
    trie_release(&whole);
    trie_release(&stepped);
}

typedef struct {
    IdVector wanted;
    uint32_t arrived;
} Arrivals;

static void check_arrival(void *context, void *item, uint32_t node)
{
    Arrivals *arrivals = context;
    assert_int_equal(*(uint32_t *)item, arrivals->arrived);
    assert_int_equal(node, arrivals->wanted.items[arrivals->arrived++]);
}

TEST(a_queue_hands_back_every_item_in_order_with_its_node)
{
    Trie stepped = {0}, queued = {0};
    Arrivals arrivals = {0};
    TrieQueue queue = {&queued, NULL, sizeof(uint32_t), check_arrival, .context = &arrivals};
    IdVector labels = {0};
    VECTOR_RESERVE(&stepped.nodes, 1);
    uint64_t seed = 4;
    for (uint32_t path = 0; path < MANY; path++) {
        uint32_t node = NONE;
        labels.count = 0;
        for (uint32_t depth = testing_random(&seed, 60); depth > 0; depth--) {
            VECTOR_PUSH(&labels, testing_random(&seed, 2));
            node = trie_add(&stepped, node, VECTOR_LAST(&labels));
        }
        VECTOR_PUSH(&arrivals.wanted, node);
        trie_queue_add(&queue, &labels, &path);
    }
    assert_in_range(arrivals.arrived, 1, MANY - 1);
    trie_queue_finish(&queue);
    assert_int_equal(arrivals.arrived, MANY);
    VECTOR_RELEASE(&labels);
    VECTOR_RELEASE(&arrivals.wanted);
    trie_release(&queued);
    trie_release(&stepped);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_queue_hands_back_every_item_in_order_with_its_node),
                                       cmocka_unit_test(whole_paths_reach_the_nodes_that_single_steps_do),
                                       cmocka_unit_test(memory_is_counted_until_it_is_freed),
                                       cmocka_unit_test(the_hash_never_changes),
                                       cmocka_unit_test(rows_with_one_hash_are_all_found),
                                       cmocka_unit_test(keys_are_numbered_in_order),
                                       cmocka_unit_test(strings_that_are_added_together_may_repeat_each_other),
                                       cmocka_unit_test(keys_that_count_from_one_may_stop_doing_so),
                                       cmocka_unit_test(strings_never_move_and_may_hold_anything),
                                       cmocka_unit_test(a_random_trie_is_walked_subtree_by_subtree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
