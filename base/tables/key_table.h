/* Numbers 64-bit keys 0, 1, 2... in the order they are first seen, so that a file's arbitrary ids, or pairs of ids,
 * can index a plain array. A zeroed table is empty and ready. */
#ifndef BASE_TABLES_KEY_TABLE_H
#define BASE_TABLES_KEY_TABLE_H

#include "base/tables/hash_index.h"

typedef struct {
    VECTOR(uint64_t) keys;
    size_t counted;  /* so many of the first keys are 1, 2, 3..., as most files' ids are */
    HashIndex index; /* of the others */
} KeyTable;

/* The key's number, or NONE. */
static inline uint32_t key_table_find(const KeyTable *table, uint64_t key)
{
    if (key - 1 < table->counted)
        return (uint32_t)(key - 1);
    if (!table->keys.items)
        return NONE;
    HashProbe probe = hash_index_probe(&table->index, hash_integer(key));
    for (uint32_t number; (number = hash_index_next(&table->index, &probe)) != NONE;)
        if (table->keys.items[number] == key)
            return number;
    return NONE;
}

/* Starts to fetch from memory what finding or adding the key will need. */
static inline void key_table_expect(const KeyTable *table, uint64_t key)
{
    hash_index_prefetch(&table->index, hash_integer(key));
}

/* The key's number. It equals the table's previous count exactly when the key is new. */
uint32_t key_table_add(KeyTable *table, uint64_t key);
void key_table_release(KeyTable *table);

#endif
