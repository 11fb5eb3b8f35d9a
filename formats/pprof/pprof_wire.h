/* Splits a protobuf message into its top-level fields, and has protobuf-c unpack one at a time. A whole profile
 * unpacked at once would take eight times its size. */
#ifndef FORMATS_PPROF_PPROF_WIRE_H
#define FORMATS_PPROF_PPROF_WIRE_H

#include <protobuf-c/protobuf-c.h>

#include "base/buffer.h"
#include "base/slice.h"
#include "base/vector.h"

enum { WIRE_LONGEST_HEADER = 20 };

typedef struct {
    uint64_t number;
    ProtobufCWireType type;
    size_t header_size; /* the tag, and the length if there is one */
    uint64_t body_size;
} WireField;

/* False if the bytes do not start with a field. Its body may run past their end. */
bool wire_field(Slice bytes, WireField *field);
/* Removes the first of some whole, valid fields, and returns its body. */
Slice wire_take(Slice *fields);

/* A message in two parts, for a repeated integer field that is most of it. protobuf-c takes twice as long over
 * such a field, since it branches on each number's length. A zeroed one is ready. */
typedef struct {
    VECTOR(uint64_t) numbers;
    Buffer other_fields;
} WireSplit;

/* Replaces what the split held. False if the message is malformed. */
bool wire_split(WireSplit *split, Slice message, uint64_t field_number);
void wire_split_release(WireSplit *split);

/* Memory for unpacked messages. Set `max_memory` and zero the rest. */
typedef struct {
    size_t max_memory;
    VECTOR(char *) blocks;
    size_t used, block_size; /* of the last block */
} WireArena;

/* The message lasts until the arena is cleared. NULL if it is malformed, or if memory in use is past the limit. */
const void *wire_unpack(WireArena *arena, const ProtobufCMessageDescriptor *descriptor, Slice bytes);
void wire_arena_clear(WireArena *arena);
void wire_arena_release(WireArena *arena);

#endif
