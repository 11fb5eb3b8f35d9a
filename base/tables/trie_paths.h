/* Adds whole paths to a large trie, without walking each from the root: every fork on the way would wait for memory.
 *
 * It remembers the forks, which are the nodes with several children, by a 64-bit hash, and starts from the deepest.
 * Among a million of them, the odds that any two are confused are 1 in 30 million. A zeroed one is empty and ready, and
 * serves one trie, to which others may add too. */
#ifndef BASE_TABLES_TRIE_PATHS_H
#define BASE_TABLES_TRIE_PATHS_H

#include "base/tables/trie.h"

typedef struct {
    uint32_t high_hash, node;
} TrieFork;

typedef struct {
    HashIndex index; /* of the forks, by the low half of the hash */
    VECTOR(TrieFork) forks;
    uint64_t *sieve;    /* a Bloom filter of them, by the high half. It stays in the cache, where the index cannot */
    size_t sieve_words; /* a power of two */
} TriePaths;

/* Given the hash, only a path's last few labels are read. That matters when another core wrote them. */
typedef struct {
    const uint32_t *labels; /* root first */
    size_t count;
    uint64_t hash;
} TriePath;

/* Borrows the labels. */
TriePath trie_path(const IdVector *labels);

/* Paths that are added together wait for memory together. */
enum { TRIE_PATHS_AT_ONCE = 16 };

/* Gives each of up to TRIE_PATHS_AT_ONCE paths the node that trie_add would reach; NONE if it has no labels. */
void trie_paths_add(TriePaths *paths, Trie *trie, const TriePath *list, size_t count, uint32_t *nodes);
void trie_paths_release(TriePaths *paths);

#endif
