#include "base/tables/trie_paths.h"

enum { WORD_BITS = 64, FORKS_PER_WORD = 8, FIRST_WORDS = 64 };

/* The start of a path, and its node once that is known. */
typedef struct {
    size_t depth;
    uint64_t hash;
    uint32_t node;
} Start;

/* A path's hash is the sum of these, so that a start's can be had from either end. */
static inline uint64_t hash_label(const uint32_t *labels, size_t at)
{
    uint64_t hash = id_pair((uint32_t)at + 1, labels[at]) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9U;
    return hash ^ hash >> 29;
}

TriePath trie_path(const IdVector *labels)
{
    TriePath path = {labels->items, labels->count, 0};
    for (size_t at = 0; at < path.count; at++)
        path.hash += hash_label(path.labels, at);
    return path;
}

/* --- The forks. --- */

static inline uint64_t *sieve_word(const TriePaths *paths, uint32_t high_hash)
{
    return &paths->sieve[high_hash & (paths->sieve_words - 1)];
}

static inline uint64_t sieve_bits(uint32_t high_hash)
{
    return (uint64_t)1 << (high_hash >> 20) % WORD_BITS | (uint64_t)1 << (high_hash >> 26);
}

static inline bool may_be_fork(const TriePaths *paths, uint64_t hash)
{
    uint64_t bits = sieve_bits((uint32_t)(hash >> 32));
    return (*sieve_word(paths, (uint32_t)(hash >> 32)) & bits) == bits;
}

static void grow_sieve(TriePaths *paths)
{
    memory_free(paths->sieve);
    paths->sieve_words = paths->sieve_words ? 2 * paths->sieve_words : FIRST_WORDS;
    paths->sieve = memory_zeroed(paths->sieve_words, sizeof *paths->sieve);
    for (size_t i = 0; i < paths->forks.count; i++)
        *sieve_word(paths, paths->forks.items[i].high_hash) |= sieve_bits(paths->forks.items[i].high_hash);
}

static inline uint32_t find_fork(const TriePaths *paths, uint64_t hash)
{
    HashProbe probe = hash_index_probe(&paths->index, (uint32_t)hash);
    for (uint32_t id; (id = hash_index_next(&paths->index, &probe)) != NONE;)
        if (paths->forks.items[id].high_hash == hash >> 32)
            return paths->forks.items[id].node;
    return NONE;
}

static void add_fork(TriePaths *paths, Start start)
{
    TrieFork fork = {(uint32_t)(start.hash >> 32), start.node};
    hash_index_add(&paths->index, (uint32_t)start.hash, (uint32_t)paths->forks.count);
    VECTOR_PUSH(&paths->forks, fork);
    *sieve_word(paths, fork.high_hash) |= sieve_bits(fork.high_hash);
}

/* --- The steps for one path. Each asks for the memory that the next one reads. --- */

static inline Start shorten(const TriePath *path, Start start)
{
    return (Start){start.depth - 1, start.hash - hash_label(path->labels, start.depth - 1), NONE};
}

static inline Start lengthen(const TriePath *path, Start start, uint32_t child)
{
    return (Start){start.depth + 1, start.hash + hash_label(path->labels, start.depth), child};
}

static Start find_likely_fork(const TriePaths *paths, const TriePath *path, Start start)
{
    while (start.depth > 0 && !may_be_fork(paths, start.hash))
        start = shorten(path, start);
    hash_index_prefetch(&paths->index, (uint32_t)start.hash);
    return start;
}

static void prefetch_fork(const TriePaths *paths, Start start)
{
    uint32_t id = hash_index_first(&paths->index, (uint32_t)start.hash);
    if (id != NONE)
        memory_prefetch(&paths->forks.items[id]);
}

static Start find_deepest_fork(const TriePaths *paths, const Trie *trie, const TriePath *path, Start start)
{
    while (start.depth > 0 && (start.node = find_fork(paths, start.hash)) == NONE)
        start = find_likely_fork(paths, path, shorten(path, start));
    if (start.node != NONE)
        memory_prefetch(&trie->nodes.items[start.node]);
    return start;
}

static Start follow_first_children(const TriePaths *paths, const Trie *trie, const TriePath *path, Start start)
{
    const TrieNode *nodes = trie->nodes.items;
    while (start.node != NONE && start.depth < path->count) {
        uint32_t child = nodes[start.node].first_child, label = path->labels[start.depth];
        if (child == NONE || nodes[child].label != label) {
            hash_index_prefetch(&trie->later_children, hash_integer(id_pair(start.node, label)));
            hash_index_prefetch(&paths->index, (uint32_t)start.hash);
            break;
        }
        start = lengthen(path, start, child);
    }
    return start;
}

static uint32_t add_rest(TriePaths *paths, Trie *trie, const TriePath *path, Start start)
{
    while (start.depth < path->count) {
        uint32_t child = trie_add(trie, start.node, path->labels[start.depth]);
        bool is_fork = start.node != NONE && trie->nodes.items[start.node].first_child != child;
        if (is_fork && find_fork(paths, start.hash) == NONE)
            add_fork(paths, start);
        start = lengthen(path, start, child);
    }
    return start.node;
}

void trie_paths_add(TriePaths *paths, Trie *trie, const TriePath *list, size_t count, uint32_t *nodes)
{
    if (paths->forks.count >= paths->sieve_words * FORKS_PER_WORD)
        grow_sieve(paths);
    Start starts[TRIE_PATHS_AT_ONCE];
    for (size_t i = 0; i < count; i++)
        if (list[i].count > 0)
            memory_prefetch(&list[i].labels[list[i].count - 1]);
    for (size_t i = 0; i < count; i++)
        starts[i] = find_likely_fork(paths, &list[i], (Start){list[i].count, list[i].hash, NONE});
    for (size_t i = 0; i < count; i++)
        prefetch_fork(paths, starts[i]);
    for (size_t i = 0; i < count; i++)
        starts[i] = find_deepest_fork(paths, trie, &list[i], starts[i]);
    for (size_t i = 0; i < count; i++)
        starts[i] = follow_first_children(paths, trie, &list[i], starts[i]);
    for (size_t i = 0; i < count; i++)
        nodes[i] = add_rest(paths, trie, &list[i], starts[i]);
}

void trie_paths_release(TriePaths *paths)
{
    hash_index_release(&paths->index);
    VECTOR_RELEASE(&paths->forks);
    memory_free(paths->sieve);
    *paths = (TriePaths){0};
}
