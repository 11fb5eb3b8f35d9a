#include "formats/pprof/pprof_wire.h"

enum { LEAST_BLOCK = 1 << 16, MOST_GROWTH = 1 << 20, ALIGNMENT = 8, LONGEST_VARINT = 10 };

/* Returns the number of bytes it took, or 0. */
static size_t read_varint(Slice bytes, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < bytes.size && i < LONGEST_VARINT; i++) {
        *value |= (uint64_t)(bytes.data[i] & 0x7f) << 7 * i;
        if (!(bytes.data[i] & 0x80))
            return i + 1;
    }
    return 0;
}

bool wire_field(Slice bytes, WireField *field)
{
    uint64_t tag, value;
    size_t tag_size = read_varint(bytes, &tag), value_size = read_varint(slice_from(bytes, tag_size), &value);
    *field = (WireField){.number = tag >> 3, .type = (ProtobufCWireType)(tag & 7), .header_size = tag_size};
    if (tag_size == 0 || field->number == 0)
        return false;
    switch (field->type) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        field->body_size = value_size;
        return value_size > 0;
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        field->header_size += value_size;
        field->body_size = value;
        return value_size > 0;
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        field->body_size = sizeof(uint64_t);
        return true;
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        field->body_size = sizeof(uint32_t);
        return true;
    default:
        return false;
    }
}

Slice wire_take(Slice *fields)
{
    WireField field;
    wire_field(*fields, &field);
    Slice body = slice_head(slice_from(*fields, field.header_size), (size_t)field.body_size);
    *fields = slice_from(*fields, field.header_size + (size_t)field.body_size);
    return body;
}

static bool add_varints(WireSplit *split, Slice bytes)
{
    enum { BITS = 7, TOO_FAR = BITS * LONGEST_VARINT };
    VECTOR_RESERVE(&split->numbers, split->numbers.count + bytes.size);
    uint64_t *next = split->numbers.items + split->numbers.count, value = 0, shift = 0;
    for (size_t i = 0; i < bytes.size && shift < TOO_FAR; i++) {
        uint64_t byte = (unsigned char)bytes.data[i], goes_on = byte >> BITS;
        *next = value |= (byte & 0x7f) << shift;
        next += 1 - goes_on;
        value &= 0 - goes_on;
        shift = (shift + BITS) & (0 - goes_on);
    }
    split->numbers.count = (size_t)(next - split->numbers.items);
    return shift == 0;
}

bool wire_split(WireSplit *split, Slice message, uint64_t field_number)
{
    split->numbers.count = 0;
    buffer_truncate(&split->other_fields, 0);
    for (WireField field; message.size > 0;) {
        if (!wire_field(message, &field) || field.body_size > message.size - field.header_size)
            return false;
        Slice whole = slice_head(message, field.header_size + (size_t)field.body_size);
        bool holds_varints =
            field.type == PROTOBUF_C_WIRE_TYPE_VARINT || field.type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
        if (field.number != field_number)
            buffer_add(&split->other_fields, whole);
        else if (!holds_varints || !add_varints(split, slice_from(whole, field.header_size)))
            return false;
        message = slice_from(message, whole.size);
    }
    return true;
}

void wire_split_release(WireSplit *split)
{
    VECTOR_RELEASE(&split->numbers);
    buffer_release(&split->other_fields);
}

static void *arena_alloc(void *context, size_t size)
{
    WireArena *arena = context;
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (arena->blocks.count == 0 || size > arena->block_size - arena->used) {
        if (memory_in_use() > arena->max_memory)
            return NULL;
        arena->block_size = size + LEAST_BLOCK + (arena->block_size < MOST_GROWTH ? 2 * arena->block_size : 0);
        arena->used = 0;
        VECTOR_PUSH(&arena->blocks, memory_alloc(arena->block_size, 1));
    }
    arena->used += size;
    return VECTOR_LAST(&arena->blocks) + arena->used - size;
}

static void arena_keep(void *context, void *block)
{
    (void)context;
    (void)block;
}

const void *wire_unpack(WireArena *arena, const ProtobufCMessageDescriptor *descriptor, Slice bytes)
{
    ProtobufCAllocator allocator = {arena_alloc, arena_keep, arena};
    return protobuf_c_message_unpack(descriptor, &allocator, bytes.size, (const uint8_t *)bytes.data);
}

/* The last block is kept, as it is most often the largest. */
void wire_arena_clear(WireArena *arena)
{
    for (; arena->blocks.count > 1; arena->blocks.count--) {
        memory_free(arena->blocks.items[arena->blocks.count - 2]);
        arena->blocks.items[arena->blocks.count - 2] = VECTOR_LAST(&arena->blocks);
    }
    arena->used = 0;
}

void wire_arena_release(WireArena *arena)
{
    for (size_t i = 0; i < arena->blocks.count; i++)
        memory_free(arena->blocks.items[i]);
    VECTOR_RELEASE(&arena->blocks);
}
