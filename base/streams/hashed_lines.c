#include "base/streams/hashed_lines.h"

HashedLines hashed_lines_find(Slice text, HashedText *room, size_t capacity)
{
    size_t count = 0;
    Slice rest = text;
    for (size_t size; count < capacity && (size = slice_find_byte(rest, '\n')) != NOT_FOUND;) {
        Slice line = {rest.data, size};
        rest = slice_from(rest, size + 1);
        while (line.size > 0 && line.data[line.size - 1] == '\r')
            line.size--;
        room[count++] = (HashedText){line, hash_bytes(line)};
    }
    return (HashedLines){room, count, slice_head(text, text.size - rest.size)};
}
