/* Numbers texts 0, 1, 2... like a StringTable, for the millions of repeats in a large text profile.
 *
 * A repeat is recognised by its 64-bit hash alone, since fetching the stored bytes to compare them would take a quarter
 * of the reading time. Among a million distinct texts, the odds that any two are confused are 1 in 30 million.
 * A zeroed cache is empty and ready. */
#ifndef FORMATS_COMMON_TEXT_CACHE_H
#define FORMATS_COMMON_TEXT_CACHE_H

#include "base/buffer.h"
#include "base/tables/string_table.h"

typedef struct {
    Buffer bytes;
    VECTOR(size_t) ends; /* of each text, in `bytes` */
    HashIndex index;     /* by the low half of the hash */
    IdVector high_hashes;
} TextCache;

/* A lookup mostly waits for memory. Making this many keys before using any lets those waits overlap. */
enum { TEXT_CACHE_BATCH = 32 };

static inline void text_cache_prefetch(const TextCache *cache, HashedText key)
{
    hash_index_prefetch(&cache->index, (uint32_t)key.hash);
}

static inline HashedText text_cache_key(const TextCache *cache, Slice text)
{
    HashedText key = {text, hash_bytes(text)};
    text_cache_prefetch(cache, key);
    return key;
}

/* The text's number, or NONE. */
static inline StringId text_cache_find(const TextCache *cache, HashedText key)
{
    if (!cache->high_hashes.items)
        return NONE;
    HashProbe probe = hash_index_probe(&cache->index, (uint32_t)key.hash);
    for (StringId id; (id = hash_index_next(&cache->index, &probe)) != NONE;)
        if (cache->high_hashes.items[id] == key.hash >> 32)
            return id;
    return NONE;
}

static inline StringId text_cache_find_text(const TextCache *cache, Slice text)
{
    return text_cache_find(cache, text_cache_key(cache, text));
}

static inline StringId text_cache_add(TextCache *cache, HashedText key)
{
    StringId id = text_cache_find(cache, key);
    if (id == NONE) {
        id = (StringId)cache->ends.count;
        buffer_add(&cache->bytes, key.text);
        VECTOR_PUSH(&cache->ends, cache->bytes.size);
        hash_index_add(&cache->index, (uint32_t)key.hash, id);
        VECTOR_PUSH(&cache->high_hashes, (uint32_t)(key.hash >> 32));
    }
    return id;
}

/* Lasts until a text is next added. */
static inline Slice text_cache_get(const TextCache *cache, StringId id)
{
    size_t start = id > 0 ? cache->ends.items[id - 1] : 0;
    return (Slice){buffer_text(&cache->bytes) + start, cache->ends.items[id] - start};
}

static inline size_t text_cache_count(const TextCache *cache)
{
    return cache->ends.count;
}

static inline void text_cache_release(TextCache *cache)
{
    hash_index_release(&cache->index);
    VECTOR_RELEASE(&cache->high_hashes);
    VECTOR_RELEASE(&cache->ends);
    buffer_release(&cache->bytes);
}

#endif
