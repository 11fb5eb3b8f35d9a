#include "base/tables/key_table.h"

uint32_t key_table_add(KeyTable *table, uint64_t key)
{
    uint32_t number = key_table_find(table, key);
    if (number == NONE) {
        number = (uint32_t)table->keys.count;
        VECTOR_PUSH(&table->keys, key);
        if (number == table->counted && key - 1 == number)
            table->counted++;
        else
            hash_index_add(&table->index, hash_integer(key), number);
    }
    return number;
}

void key_table_release(KeyTable *table)
{
    VECTOR_RELEASE(&table->keys);
    hash_index_release(&table->index);
    table->counted = 0;
}
