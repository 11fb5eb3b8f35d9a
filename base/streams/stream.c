#include "base/streams/stream.h"

#include "base/vector.h"

/* Small enough that a chunk is still in the processor's cache when it is parsed. */
enum { CHUNK_SIZE = 128 << 10 };

static size_t pull_bytes(Stream *stream, char *into, size_t capacity)
{
    const Slice *bytes = stream->state;
    Slice next = slice_head(slice_from(*bytes, (size_t)stream->pulled), capacity);
    memcpy(into, next.data, next.size);
    return next.size;
}

void stream_init(Stream *stream, StreamPull *pull, void *state, Limits limits, Error *error)
{
    *stream = (Stream){.buffer = memory_zeroed(STREAM_PADDING, 1),
                       .capacity = STREAM_PADDING,
                       .chunk_size = CHUNK_SIZE,
                       .pull = pull,
                       .state = state,
                       .limits = limits,
                       .error = error};
    stream->data = stream->buffer;
}

void stream_init_bytes(Stream *stream, Slice bytes, Limits limits, Error *error)
{
    Slice *state = memory_alloc(1, sizeof *state);
    *state = bytes;
    stream_init(stream, pull_bytes, state, limits, error);
    stream->release_state = memory_free;
}

void stream_init_decoder(Stream *stream, Stream *inner, StreamPull *pull, void *state, void (*release_state)(void *))
{
    stream_init(stream, pull, state, inner->limits, inner->error);
    stream->release_state = release_state;
    stream->inner = inner;
    stream->executor = inner->executor;
    stream->chunk_size = inner->chunk_size;
}

void stream_release(Stream *stream)
{
    if (stream->lender)
        stream->lender->stop(stream->lender);
    if (stream->release_state)
        stream->release_state(stream->state);
    memory_free(stream->buffer);
    *stream = (Stream){0};
}

bool stream_ok(Stream *stream)
{
    return limits_check_memory(stream->limits, "reading it", stream->error) && !error_is_set(stream->error);
}

void stream_refuse_token(Stream *stream, const char *what)
{
    error_set(stream->error, "one %s is longer than the limit of %d MiB, which no profiler writes; check the file",
              what, LIMIT_TOKEN_BYTES >> 20);
}

void stream_refuse_expansion(Stream *stream)
{
    error_set_limit(stream->error,
                    "it expands by more than the limit of %g to 1; raise --max-expansion if you trust it",
                    stream->limits.max_expansion);
}

/* The members of an archive count together, or a thousand small bombs would pass where one large one does not. */
static void check_expansion(Stream *stream, size_t size)
{
    Stream *outermost = stream;
    size_t depth = 0;
    for (; outermost->inner; outermost = outermost->inner)
        depth += depth < LIMIT_WRAPPERS;
    uint64_t expanded = outermost->expanded[depth] += size;
    if (depth > 0 && (double)expanded > limits_most_expansion(stream->limits, outermost->pulled))
        stream_refuse_expansion(stream);
}

/* The memory in use must not depend on whether a core was free. So this is done for a lent chunk too, and a decoder's
 * inner stream has room from the start for the few bytes that it may leave. */
static void reserve_chunk(Stream *stream)
{
    size_t needed = stream->end - stream->start + stream->chunk_size + STREAM_PADDING;
    if (needed <= stream->capacity)
        return;
    bool is_lent = stream->data != stream->buffer;
    stream->buffer = vector_grow(stream->buffer, &stream->capacity, needed + STREAM_LEAST_PULL, 1);
    if (!is_lent)
        stream->data = stream->buffer;
}

static void move_unconsumed(Stream *stream, char *to)
{
    stream->end -= stream->start;
    if (to != stream->data + stream->start)
        memmove(to, stream->data + stream->start, stream->end);
    stream->data = to;
    stream->start = 0;
}

/* Puts the next chunk after `end`, and returns its size. */
static size_t fetch_chunk(Stream *stream)
{
    size_t size = 0, unconsumed = stream->end - stream->start;
    stream->lent_lines = (HashedLines){0};
    char *lent = stream->lender ? stream->lender->lend(stream->lender, stream, &size) : NULL;
    bool stays_in_place = lent && unconsumed <= STREAM_HEADROOM;
    move_unconsumed(stream, stays_in_place ? lent - unconsumed : stream->buffer);
    if (!lent)
        return stream->pull(stream, stream->data + stream->end, stream->chunk_size);
    if (!stays_in_place)
        memcpy(stream->data + stream->end, lent, size);
    return size;
}

static void pull_chunk(Stream *stream)
{
    reserve_chunk(stream);
    size_t size = stream_ok(stream) ? fetch_chunk(stream) : 0;
    stream->end += size;
    stream->pulled += size;
    stream->at_end = size == 0;
    stream->cut_short |= stream->inner && stream->inner->cut_short;
    memset(stream->data + stream->end, 0, STREAM_PADDING);
    check_expansion(stream, size);
}

Slice stream_peek(Stream *stream, size_t wanted)
{
    while (stream->end - stream->start < wanted && !stream->at_end)
        pull_chunk(stream);
    return (Slice){stream->data + stream->start, stream->end - stream->start};
}

bool stream_line(Stream *stream, Slice *line)
{
    Slice buffered = {stream->data + stream->start, stream->end - stream->start};
    size_t size = slice_find_byte(buffered, '\n');
    while (size == NOT_FOUND && !stream->at_end && buffered.size <= LIMIT_TOKEN_BYTES) {
        size_t searched = buffered.size;
        buffered = stream_peek(stream, searched + 1);
        size = slice_find_byte(slice_from(buffered, searched), '\n');
        size += size == NOT_FOUND ? 0 : searched;
    }
    if (buffered.size == 0)
        return false;
    *line = slice_head(buffered, size);
    if (line->size > LIMIT_TOKEN_BYTES) {
        stream_refuse_token(stream, "line");
        return false;
    }
    stream->last_line_open = size == NOT_FOUND;
    stream->line_number++;
    stream_consume(stream, line->size + !stream->last_line_open);
    while (line->size && line->data[line->size - 1] == '\r')
        line->size--;
    return true;
}

HashedLines stream_hashed_lines(Stream *stream, HashedText *room, size_t capacity)
{
    Slice buffered = stream_peek(stream, 0);
    bool are_lent = stream->lent_lines.count > 0 && stream->lent_lines.bytes.data == buffered.data;
    HashedLines lines = are_lent ? stream->lent_lines : hashed_lines_find(buffered, room, capacity);
    stream_consume(stream, lines.bytes.size);
    stream->line_number += lines.count;
    return lines;
}
