/* A stream of bytes that cannot seek, so that pipes work. Decoders (base/streams/decode.h) are streams over other
 * streams.
 *
 * Failure is sticky: after a read error or a passed limit the stream has set its Error and seems to end. A reader can
 * therefore loop until the end and ask stream_ok once. Slices that a stream returns last until it is next called. */
#ifndef BASE_STREAMS_STREAM_H
#define BASE_STREAMS_STREAM_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/executor.h"
#include "base/limits.h"
#include "base/slice.h"
#include "base/streams/hashed_lines.h"

typedef struct Stream Stream;

/* Writes up to `capacity` bytes, which is at least STREAM_LEAST_PULL. Returns 0 at the end, or having set the error. */
typedef size_t StreamPull(Stream *stream, char *into, size_t capacity);

enum {
    STREAM_LEAST_PULL = 4,
    STREAM_PADDING = 16,       /* zero bytes that follow the buffered ones, so that a scan can run into them */
    STREAM_HEADROOM = 32 << 10 /* before a lent chunk, for the unconsumed end of the last; most lines are shorter */
};

/* Pulls for a stream on another thread, and lends it the chunks, which are parsed where they lie. */
typedef struct ChunkLender ChunkLender;
struct ChunkLender {
    /* What the next pull would give, with STREAM_HEADROOM before it and STREAM_PADDING after. It lasts until the next
     * call but one. NULL if the stream is to pull for itself this time. It may also set the stream's `lent_lines`. */
    char *(*lend)(ChunkLender *lender, Stream *stream, size_t *size);
    void (*stop)(ChunkLender *lender);
};

struct Stream {
    char *data; /* data[start..end) is read but not yet consumed; it is `buffer`, or a lent chunk */
    size_t start, end;
    char *buffer;
    size_t capacity;
    size_t chunk_size;   /* the most to pull at once; tests shrink it */
    uint64_t pulled;     /* bytes produced so far */
    size_t line_number;  /* of the line that stream_line last gave */
    bool at_end;         /* nothing more can be pulled */
    bool cut_short;      /* a compressed stream, here or beneath, stopped before its end */
    bool last_line_open; /* the line that stream_line last gave had no line end */

    StreamPull *pull;
    void *state;                           /* the puller's own */
    void (*release_state)(void *state);    /* may be NULL */
    Stream *inner;                         /* what a decoder reads; borrowed */
    uint64_t expanded[LIMIT_WRAPPERS + 1]; /* bytes that decoders have made from this stream, by their depth */
    ChunkLender *lender;     /* may be NULL; borrowed. It serves a file, or in its place that file's first decoder */
    bool wants_hashed_lines; /* a reader sets this, so that a lender which starts afterwards prepares them */
    HashedLines lent_lines;  /* from the second line of the chunk that was last lent */
    Executor *executor;      /* for a reader's own jobs; may be NULL; borrowed */
    Limits limits;
    Error *error; /* borrowed */
};

/* These borrow the state, the bytes or the inner stream. */
void stream_init(Stream *stream, StreamPull *pull, void *state, Limits limits, Error *error);
void stream_init_bytes(Stream *stream, Slice bytes, Limits limits, Error *error);
void stream_init_decoder(Stream *stream, Stream *inner, StreamPull *pull, void *state, void (*release_state)(void *));
void stream_release(Stream *stream);

/* Everything buffered: at least `wanted` bytes, unless the stream ends first. Consumes nothing. */
Slice stream_peek(Stream *stream, size_t wanted);

/* Consumes bytes that stream_peek has shown. */
static inline void stream_consume(Stream *stream, size_t size)
{
    stream->start += size;
}

/* How many bytes have been consumed. */
static inline uint64_t stream_offset(const Stream *stream)
{
    return stream->pulled - (stream->end - stream->start);
}

/* The next line, without its LF or CRLF. False at the end. */
bool stream_line(Stream *stream, Slice *line);
/* Consumes some of the whole lines that are already buffered; none, if there are none. They may be put in `room`. */
HashedLines stream_hashed_lines(Stream *stream, HashedText *room, size_t capacity);

/* False once anything has failed, or memory is past its limit. Every pull checks; a reader calls this itself in any
 * loop that builds without reading. */
bool stream_ok(Stream *stream);

/* Sets the error for a line, string or field that is past LIMIT_TOKEN_BYTES. */
void stream_refuse_token(Stream *stream, const char *what);
/* And for output that is past limits_most_expansion. */
void stream_refuse_expansion(Stream *stream);

#endif
