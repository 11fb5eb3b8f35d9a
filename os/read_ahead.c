#include "os/read_ahead.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/job.h"

enum {
    CHUNKS = 16,
    MOST_READY = CHUNKS - 2, /* the parser holds two */
    /* Waking a thread costs the parser a system call, so it is done once for several chunks. */
    RESUME_AT = MOST_READY / 2,
    MOST_HASHED_LINES = 2500 /* of a chunk; enough where they have 50 bytes each, and the parser does any others */
};

typedef struct {
    size_t size;
    uint64_t inner_pulled;
    bool cut_short;
    Error error;
    HashedLines lines;
} Chunk;

struct ReadAhead {
    Job job;
    Stream *stream, stand_in;

    /* The other thread's. */
    Stream puller; /* a copy of the stream, with no buffer */
    Error error;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t made, taken; /* chunks so far; each is at its number modulo CHUNKS */
    bool is_stopping;

    Chunk chunks[CHUNKS];
    HashedText *lines; /* room for those of each chunk */
    size_t stride;
    char bytes[];
};

static char *bytes_of(ReadAhead *ahead, size_t number)
{
    return ahead->bytes + number % CHUNKS * ahead->stride + STREAM_HEADROOM;
}

/* The first line may have begun in the chunk before. */
static HashedLines hash_lines(ReadAhead *ahead, size_t size)
{
    Slice rest = {bytes_of(ahead, ahead->made), ahead->puller.wants_hashed_lines ? size : 0};
    slice_take_until(&rest, '\n');
    return hashed_lines_find(rest, ahead->lines + ahead->made % CHUNKS * MOST_HASHED_LINES, MOST_HASHED_LINES);
}

/* False at the end. */
static bool make_chunk(ReadAhead *ahead)
{
    Stream *puller = &ahead->puller;
    size_t size = puller->pull(puller, bytes_of(ahead, ahead->made), puller->chunk_size);
    puller->pulled += size;
    ahead->chunks[ahead->made % CHUNKS] = (Chunk){.size = size,
                                                  .inner_pulled = puller->inner ? puller->inner->pulled : 0,
                                                  .cut_short = puller->cut_short,
                                                  .error = ahead->error,
                                                  .lines = hash_lines(ahead, size)};
    ahead->error = (Error){0};
    return size > 0;
}

static void make_chunks(void *context)
{
    ReadAhead *ahead = context;
    for (bool goes_on = true; goes_on;) {
        goes_on = make_chunk(ahead);
        pthread_mutex_lock(&ahead->lock);
        ahead->made++;
        pthread_cond_signal(&ahead->changed);
        bool is_full = ahead->made - ahead->taken == MOST_READY;
        while (goes_on && is_full && !ahead->is_stopping && ahead->made - ahead->taken > RESUME_AT)
            pthread_cond_wait(&ahead->changed, &ahead->lock);
        goes_on &= !ahead->is_stopping;
        pthread_mutex_unlock(&ahead->lock);
    }
}

/* The parser checks the memory limit before each chunk, so the other thread need not. */
static void detach_inner(ReadAhead *ahead)
{
    Stream *inner = ahead->puller.inner;
    if (!inner)
        return;
    ahead->stand_in = *inner;
    ahead->stream->inner = &ahead->stand_in;
    inner->error = &ahead->error;
    inner->limits.max_memory = SIZE_MAX;
}

static void attach_inner(ReadAhead *ahead)
{
    Stream *inner = ahead->puller.inner;
    if (!inner)
        return;
    inner->error = ahead->stand_in.error;
    inner->limits = ahead->stand_in.limits;
    ahead->stream->inner = inner;
}

ReadAhead *read_ahead_start(Stream *stream, Executor *executor)
{
    /* Like a thread's stack, these 3.5 MiB are not counted: --max-memory refuses the same with threads as without. */
    size_t stride = STREAM_HEADROOM + stream->chunk_size + STREAM_PADDING;
    ReadAhead *ahead = malloc(sizeof *ahead + CHUNKS * stride);
    HashedText *lines = malloc(sizeof *lines * CHUNKS * MOST_HASHED_LINES);
    if (!ahead || !lines) {
        free(ahead);
        free(lines);
        return NULL;
    }
    *ahead = (ReadAhead){.stream = stream,
                         .puller = *stream,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER,
                         .lines = lines,
                         .stride = stride};
    ahead->puller.data = ahead->puller.buffer = NULL;
    ahead->puller.error = &ahead->error;
    detach_inner(ahead);
    if (job_try_start(&ahead->job, executor, make_chunks, ahead))
        return ahead;
    read_ahead_stop(ahead);
    return NULL;
}

char *read_ahead_next(ReadAhead *ahead, size_t *size)
{
    pthread_mutex_lock(&ahead->lock);
    while (ahead->taken == ahead->made)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    size_t number = ahead->taken++;
    if (ahead->made - ahead->taken == RESUME_AT)
        pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);

    Chunk *chunk = &ahead->chunks[number % CHUNKS];
    Stream *stream = ahead->stream;
    if (error_is_set(&chunk->error))
        (chunk->error.is_limit ? error_set_limit : error_set)(stream->error, "%s", error_text(&chunk->error));
    error_release(&chunk->error);
    stream->cut_short |= chunk->cut_short;
    stream->lent_lines = chunk->lines;
    ahead->stand_in.pulled = chunk->inner_pulled;
    *size = chunk->size;
    return bytes_of(ahead, number);
}

void read_ahead_stop(ReadAhead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->is_stopping = true;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    job_wait(&ahead->job);
    attach_inner(ahead);
    for (size_t i = 0; i < CHUNKS; i++)
        error_release(&ahead->chunks[i].error);
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead->lines);
    free(ahead);
}
