/* Adds paths to a trie a batch at a time, on another core if there is one, while the caller reads on. Each path comes
 * with an item, which is handed back with the path's node: on the caller's thread, and in order.
 *
 * Set the first five, zero the rest, and do not move it. Until it is finished, nothing else may use the trie. */
#ifndef BASE_TABLES_TRIE_QUEUE_H
#define BASE_TABLES_TRIE_QUEUE_H

#include "base/job.h"
#include "base/tables/trie_paths.h"

typedef struct {
    IdVector labels;
    VECTOR(TriePath) paths; /* their labels follow one another above, and are pointed to once the batch is full */
    IdVector nodes;         /* of the paths, once they have been added */
    VECTOR(char) items;
} TrieBatch;

typedef struct {
    Trie *trie;
    Executor *executor; /* may be NULL */
    size_t item_size;
    void (*arrive)(void *context, void *item, uint32_t node);
    void *context;

    TrieBatch filling;
    Job job;
    /* The job's own. They are written for every path, so they must not share a cache line with the caller's. */
    char gap[128];
    TrieBatch adding;
    TriePaths paths;
} TrieQueue;

/* The labels are root first. They and the item are copied. */
void trie_queue_add(TrieQueue *queue, const IdVector *labels, const void *item);
/* Hands back every item that is left, and releases the queue. */
void trie_queue_finish(TrieQueue *queue);

#endif
