/* Interned strings, numbered 0, 1, 2... in the order they are first seen. The table owns terminated copies, which never
 * move and last until it is released. A zeroed table is empty and ready. */
#ifndef BASE_TABLES_STRING_TABLE_H
#define BASE_TABLES_STRING_TABLE_H

#include "base/slice.h"
#include "base/tables/hash_index.h"

typedef uint32_t StringId;

typedef struct {
    VECTOR(Slice) strings;
    HashIndex index;
    VECTOR(char *) blocks;
    char *spare; /* the unused end of the last block */
    size_t spare_size;
} StringTable;

/* The string's id, or NONE. */
StringId string_table_find(const StringTable *table, Slice text);
/* The string's id. It equals the table's previous count exactly when the string is new. */
StringId string_table_add(StringTable *table, Slice text);
/* Adds each, and gives their ids. Together, they wait for memory less. */
void string_table_add_all(StringTable *table, const Slice *texts, size_t count, StringId *ids);
void string_table_release(StringTable *table);

static inline Slice string_table_get(const StringTable *table, StringId id)
{
    return table->strings.items[id];
}

#endif
