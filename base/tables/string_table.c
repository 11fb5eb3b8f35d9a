#include "base/tables/string_table.h"

/* Blocks double, from 512 bytes to 64 KiB, so that hundreds of small tables take little. */
enum { FIRST_BLOCK_SIZE = 512, MOST_DOUBLINGS = 7 };

static StringId find(const StringTable *table, Slice text, uint32_t hash)
{
    HashProbe probe = hash_index_probe(&table->index, hash);
    for (StringId id; (id = hash_index_next(&table->index, &probe)) != NONE;)
        if (slice_equal(table->strings.items[id], text))
            return id;
    return NONE;
}

StringId string_table_find(const StringTable *table, Slice text)
{
    return find(table, text, (uint32_t)hash_bytes(text));
}

static Slice keep_copy(StringTable *table, Slice text)
{
    if (text.size >= table->spare_size) {
        size_t doublings = table->blocks.count < MOST_DOUBLINGS ? table->blocks.count : MOST_DOUBLINGS;
        size_t block_size = (size_t)FIRST_BLOCK_SIZE << doublings;
        table->spare_size = text.size < block_size ? block_size : text.size + 1;
        table->spare = memory_alloc(table->spare_size, 1);
        VECTOR_PUSH(&table->blocks, table->spare);
    }
    char *copy = table->spare;
    if (text.size)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    table->spare += text.size + 1;
    table->spare_size -= text.size + 1;
    return (Slice){copy, text.size};
}

static StringId add(StringTable *table, Slice text, uint32_t hash)
{
    StringId id = find(table, text, hash);
    if (id == NONE) {
        id = (StringId)table->strings.count;
        VECTOR_PUSH(&table->strings, keep_copy(table, text));
        hash_index_add(&table->index, hash, id);
    }
    return id;
}

StringId string_table_add(StringTable *table, Slice text)
{
    return add(table, text, (uint32_t)hash_bytes(text));
}

void string_table_add_all(StringTable *table, const Slice *texts, size_t count, StringId *ids)
{
    for (size_t i = 0; i < count; i++) {
        ids[i] = (uint32_t)hash_bytes(texts[i]);
        hash_index_prefetch(&table->index, ids[i]);
    }
    for (size_t i = 0; i < count; i++) {
        StringId likely = hash_index_first(&table->index, ids[i]);
        if (likely != NONE)
            memory_prefetch(table->strings.items[likely].data);
    }
    for (size_t i = 0; i < count; i++)
        ids[i] = add(table, texts[i], ids[i]);
}

void string_table_release(StringTable *table)
{
    for (size_t i = 0; i < table->blocks.count; i++)
        memory_free(table->blocks.items[i]);
    VECTOR_RELEASE(&table->blocks);
    VECTOR_RELEASE(&table->strings);
    hash_index_release(&table->index);
    *table = (StringTable){0};
}
