/* A stream of bytes that cannot seek, so that pipes work. Decoders (base/decode.h) are sources over other sources.
 *
 * Failure is sticky: after a read error or a passed limit the source has set its Error and seems to end. A reader can
 * therefore loop until the end and ask source_ok once. Slices that a source returns last until it is next called. */
#ifndef BASE_SOURCE_H
#define BASE_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/slice.h"

typedef struct Source Source;

/* Writes up to `capacity` bytes, which is at least SOURCE_LEAST_PULL. Returns 0 at the end, or having set the error. */
typedef size_t SourcePull(Source *source, char *into, size_t capacity);

/* Told of every read from a file, for a progress display. `size` is 0 when it is not known. */
typedef struct {
    void (*report)(void *context, uint64_t done, uint64_t size);
    void *context;
} Progress;

enum {
    SOURCE_LEAST_PULL = 4,
    SOURCE_PADDING = 16 /* zero bytes that follow the buffered ones, so that a scan can run into them */
};

struct Source {
    char *data; /* data[start..end) is read but not yet consumed */
    size_t start, end, capacity;
    size_t chunk_size;   /* the most to pull at once; tests shrink it */
    uint64_t pulled;     /* bytes produced so far */
    size_t line_number;  /* of the line that source_line last gave */
    bool at_end;         /* nothing more can be pulled */
    bool cut_short;      /* a compressed stream, here or beneath, stopped before its end */
    bool last_line_open; /* the line that source_line last gave had no line end */

    SourcePull *pull;
    void *state;                           /* the puller's own */
    void (*release_state)(void *state);    /* may be NULL */
    Source *inner;                         /* what a decoder reads; borrowed */
    uint64_t expanded[LIMIT_WRAPPERS + 1]; /* bytes that decoders have made from this source, by their depth */
    Limits limits;
    Error *error; /* borrowed */
};

/* These borrow the descriptor, the bytes or the inner source. `progress` may be NULL. */
void source_init_file(Source *source, int descriptor, const Progress *progress, Limits limits, Error *error);
void source_init_bytes(Source *source, Slice bytes, Limits limits, Error *error);
void source_init_decoder(Source *source, Source *inner, SourcePull *pull, void *state, void (*release_state)(void *));
void source_release(Source *source);

/* Everything buffered: at least `wanted` bytes, unless the stream ends first. Consumes nothing. */
Slice source_peek(Source *source, size_t wanted);

/* Consumes bytes that source_peek has shown. */
static inline void source_consume(Source *source, size_t size)
{
    source->start += size;
}

/* How many bytes have been consumed. */
static inline uint64_t source_offset(const Source *source)
{
    return source->pulled - (source->end - source->start);
}

/* The next line, without its LF or CRLF. False at the end. */
bool source_line(Source *source, Slice *line);

/* False once anything has failed, or memory is past its limit. Every pull checks; a reader calls this itself in any
 * loop that builds without reading. */
bool source_ok(Source *source);

/* Sets the error for a line, string or field that is past LIMIT_TOKEN_BYTES. */
void source_refuse_token(Source *source, const char *what);

#endif
