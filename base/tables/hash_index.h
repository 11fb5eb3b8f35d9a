/* Finds rows of someone else's table by hash. The caller compares the rows:
 *
 *     HashProbe probe = hash_index_probe(&index, hash);
 *     for (uint32_t id; (id = hash_index_next(&index, &probe)) != NONE;)
 *         if (same(rows[id], wanted))
 *             return id;
 *     hash_index_add(&index, hash, new_id);
 *
 * A zeroed index is empty and ready. */
#ifndef BASE_TABLES_HASH_INDEX_H
#define BASE_TABLES_HASH_INDEX_H

#include <stdint.h>

#include "base/slice.h"
#include "base/vector.h"

typedef struct {
    uint32_t hash, id;
} HashSlot;

typedef struct {
    HashSlot *slots;
    size_t count, capacity; /* the capacity is a power of two */
} HashIndex;

typedef struct {
    uint32_t hash;
    size_t at;
} HashProbe;

/* The same on every platform and in every release: finding ids are made from it. */
uint64_t hash_bytes(Slice bytes);

typedef struct {
    Slice text;
    uint64_t hash;
} HashedText;

static inline uint32_t hash_integer(uint64_t value)
{
    value = (value ^ value >> 32) * 0x9e3779b97f4a7c15U;
    return (uint32_t)(((value ^ value >> 29) * 0xbf58476d1ce4e5b9U) >> 32);
}

/* Two ids as one key. */
static inline uint64_t id_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline HashProbe hash_index_probe(const HashIndex *index, uint32_t hash)
{
    return (HashProbe){hash, hash & (index->capacity - 1)};
}

/* A lookup in a large index mostly waits for memory. Calling this for several first lets those waits overlap. */
static inline void hash_index_prefetch(const HashIndex *index, uint32_t hash)
{
    if (index->slots)
        memory_prefetch(&index->slots[hash_index_probe(index, hash).at]);
}

/* The next row that has the probe's hash, or NONE. */
static inline uint32_t hash_index_next(const HashIndex *index, HashProbe *probe)
{
    while (index->slots) {
        HashSlot slot = index->slots[probe->at];
        probe->at = (probe->at + 1) & (index->capacity - 1);
        if (slot.id == NONE || slot.hash == probe->hash)
            return slot.id;
    }
    return NONE;
}

/* The first row that has the hash, or NONE: the one that a lookup will most likely want. */
static inline uint32_t hash_index_first(const HashIndex *index, uint32_t hash)
{
    HashProbe probe = hash_index_probe(index, hash);
    return hash_index_next(index, &probe);
}

void hash_index_add(HashIndex *index, uint32_t hash, uint32_t id);
void hash_index_release(HashIndex *index);

#endif
