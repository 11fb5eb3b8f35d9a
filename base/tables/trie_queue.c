#include "base/tables/trie_queue.h"

/* Several milliseconds of work. With a quarter of this, waiting for each other cost the threads a tenth. */
enum { BATCH_LABELS = 1 << 18, BATCH_ITEM_BYTES = 1 << 19 };

static void add_batch(void *context)
{
    TrieQueue *queue = context;
    TrieBatch *batch = &queue->adding;
    Trie trie = *queue->trie; /* a copy, away from whatever the caller keeps beside it */
    const uint32_t *labels = batch->labels.items;
    VECTOR_RESERVE(&batch->nodes, batch->paths.count);
    while (batch->nodes.count < batch->paths.count) {
        TriePath list[TRIE_PATHS_AT_ONCE];
        size_t count = 0;
        for (; count < COUNT_OF(list) && batch->nodes.count + count < batch->paths.count; count++) {
            list[count] = batch->paths.items[batch->nodes.count + count];
            list[count].labels = labels;
            labels += list[count].count;
        }
        trie_paths_add(&queue->paths, &trie, list, count, batch->nodes.items + batch->nodes.count);
        batch->nodes.count += count;
    }
    *queue->trie = trie;
}

/* Starts on the batch that has been filled, and meanwhile hands back the one before. */
static void turn_over(TrieQueue *queue, Executor *executor)
{
    job_wait(&queue->job);
    TrieBatch done = queue->adding;
    queue->adding = queue->filling;
    job_start(&queue->job, executor, add_batch, queue);
    for (size_t i = 0; i < done.nodes.count; i++)
        queue->arrive(queue->context, done.items.items + i * queue->item_size, done.nodes.items[i]);
    done.labels.count = done.paths.count = done.nodes.count = done.items.count = 0;
    queue->filling = done;
}

void trie_queue_add(TrieQueue *queue, const IdVector *labels, const void *item)
{
    TrieBatch *batch = &queue->filling;
    VECTOR_RESERVE(&batch->labels, batch->labels.count + labels->count);
    if (labels->count > 0)
        memcpy(batch->labels.items + batch->labels.count, labels->items, labels->count * sizeof *labels->items);
    batch->labels.count += labels->count;
    VECTOR_PUSH(&batch->paths, trie_path(labels));
    VECTOR_RESERVE(&batch->items, batch->items.count + queue->item_size);
    memcpy(batch->items.items + batch->items.count, item, queue->item_size);
    batch->items.count += queue->item_size;
    if (batch->labels.count >= BATCH_LABELS || batch->items.count >= BATCH_ITEM_BYTES)
        turn_over(queue, queue->executor);
}

static void release_batch(TrieBatch *batch)
{
    VECTOR_RELEASE(&batch->labels);
    VECTOR_RELEASE(&batch->paths);
    VECTOR_RELEASE(&batch->nodes);
    VECTOR_RELEASE(&batch->items);
}

void trie_queue_finish(TrieQueue *queue)
{
    turn_over(queue, NULL);
    turn_over(queue, NULL);
    release_batch(&queue->filling);
    release_batch(&queue->adding);
    trie_paths_release(&queue->paths);
}
