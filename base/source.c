#include "base/source.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/vector.h"

/* Small enough that a chunk is still in the processor's cache when it is parsed. */
enum { CHUNK_SIZE = 128 << 10 };

typedef struct {
    int descriptor;
    uint64_t size;
    Progress progress;
} FileState;

static size_t pull_file(Source *source, char *into, size_t capacity)
{
    const FileState *file = source->state;
    ssize_t size;
    do
        size = read(file->descriptor, into, capacity);
    while (size < 0 && errno == EINTR);
    if (size < 0) {
        error_set(source->error, "cannot read it: %s", strerror(errno));
        return 0;
    }
    if (file->progress.report)
        file->progress.report(file->progress.context, source->pulled + (size_t)size, file->size);
    return (size_t)size;
}

static size_t pull_bytes(Source *source, char *into, size_t capacity)
{
    const Slice *bytes = source->state;
    Slice next = slice_head(slice_from(*bytes, source->pulled), capacity);
    memcpy(into, next.data, next.size);
    return next.size;
}

static void init(Source *source, SourcePull *pull, void *state, Limits limits, Error *error)
{
    *source = (Source){.data = memory_zeroed(SOURCE_PADDING, 1),
                       .capacity = SOURCE_PADDING,
                       .chunk_size = CHUNK_SIZE,
                       .pull = pull,
                       .state = state,
                       .release_state = memory_free,
                       .limits = limits,
                       .error = error};
}

void source_init_file(Source *source, int descriptor, const Progress *progress, Limits limits, Error *error)
{
    FileState *file = memory_zeroed(1, sizeof *file);
    file->descriptor = descriptor;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        file->size = (uint64_t)status.st_size;
    if (progress)
        file->progress = *progress;
    init(source, pull_file, file, limits, error);
}

void source_init_bytes(Source *source, Slice bytes, Limits limits, Error *error)
{
    Slice *state = memory_alloc(1, sizeof *state);
    *state = bytes;
    init(source, pull_bytes, state, limits, error);
}

void source_init_decoder(Source *source, Source *inner, SourcePull *pull, void *state, void (*release_state)(void *))
{
    init(source, pull, state, inner->limits, inner->error);
    source->release_state = release_state;
    source->inner = inner;
    source->chunk_size = inner->chunk_size;
}

void source_release(Source *source)
{
    if (source->release_state)
        source->release_state(source->state);
    memory_free(source->data);
    *source = (Source){0};
}

bool source_ok(Source *source)
{
    if (memory_in_use() > source->limits.max_memory)
        error_set_limit(source->error, "reading it needs more than the memory limit of %g MiB; raise --max-memory",
                        (double)source->limits.max_memory / (1 << 20));
    return !error_is_set(source->error);
}

void source_refuse_token(Source *source, const char *what)
{
    error_set(source->error, "one %s is longer than the limit of %d MiB, which no profiler writes; check the file",
              what, LIMIT_TOKEN_BYTES >> 20);
}

/* The members of an archive count together, or a thousand small bombs would pass where one large one does not. */
static void check_expansion(Source *source, size_t size)
{
    Source *outermost = source;
    size_t depth = 0;
    for (; outermost->inner; outermost = outermost->inner)
        depth += depth < LIMIT_WRAPPERS;
    uint64_t expanded = outermost->expanded[depth] += size;
    if (depth > 0 && expanded > LIMIT_FREE_EXPANSION_BYTES &&
        (double)expanded > (double)outermost->pulled * source->limits.max_expansion)
        error_set_limit(source->error,
                        "it expands by more than the limit of %g to 1; raise --max-expansion if you trust it",
                        source->limits.max_expansion);
}

static void pull_chunk(Source *source)
{
    if (source->start > 0) {
        memmove(source->data, source->data + source->start, source->end - source->start);
        source->end -= source->start;
        source->start = 0;
    }
    size_t needed = source->end + source->chunk_size + SOURCE_PADDING;
    if (needed > source->capacity)
        source->data = vector_grow(source->data, &source->capacity, needed, 1);
    size_t size = source_ok(source) ? source->pull(source, source->data + source->end, source->chunk_size) : 0;
    source->end += size;
    source->pulled += size;
    source->at_end = size == 0;
    source->cut_short |= source->inner && source->inner->cut_short;
    memset(source->data + source->end, 0, SOURCE_PADDING);
    check_expansion(source, size);
}

Slice source_peek(Source *source, size_t wanted)
{
    while (source->end - source->start < wanted && !source->at_end)
        pull_chunk(source);
    return (Slice){source->data + source->start, source->end - source->start};
}

bool source_line(Source *source, Slice *line)
{
    Slice buffered = {source->data + source->start, source->end - source->start};
    size_t size = slice_find_byte(buffered, '\n');
    while (size == NOT_FOUND && !source->at_end && buffered.size <= LIMIT_TOKEN_BYTES) {
        size_t searched = buffered.size;
        buffered = source_peek(source, searched + 1);
        size = slice_find_byte(slice_from(buffered, searched), '\n');
        size += size == NOT_FOUND ? 0 : searched;
    }
    if (buffered.size == 0)
        return false;
    *line = slice_head(buffered, size);
    if (line->size > LIMIT_TOKEN_BYTES) {
        source_refuse_token(source, "line");
        return false;
    }
    source->last_line_open = size == NOT_FOUND;
    source->line_number++;
    source_consume(source, line->size + !source->last_line_open);
    while (line->size && line->data[line->size - 1] == '\r')
        line->size--;
    return true;
}
