/* Lines with their hashes, for a reader that knows most lines by their hash alone. Whoever reads ahead for the stream
 * finds and hashes them on its own core, so that the reader never fetches their bytes. */
#ifndef BASE_STREAMS_HASHED_LINES_H
#define BASE_STREAMS_HASHED_LINES_H

#include "base/tables/hash_index.h"

typedef struct {
    const HashedText *items; /* each without its LF or CRLF */
    size_t count;
    Slice bytes; /* all of them, with their line ends */
} HashedLines;

/* The whole lines that the text starts with, or as many as there is room for. */
HashedLines hashed_lines_find(Slice text, HashedText *room, size_t capacity);

#endif
