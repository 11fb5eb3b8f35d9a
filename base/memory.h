/* Allocation that does not fail, and a count of what is in use.
 *
 * When the system refuses, the process ends, in the client's own way. In exchange, a count read from a file must be
 * checked against the bytes that are really there before it sizes anything. Free these blocks only with memory_free. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

__attribute__((returns_nonnull)) void *memory_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
/* Every byte is 0xff, so an array of ids starts out as all NONE. */
__attribute__((returns_nonnull)) void *memory_nones(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t size);
void memory_free(void *block);

/* Bytes that this thread holds. Counting in the allocator lets --max-memory cover a reader's scratch tables too.
 * Each thread has a count of its own, so allocation takes no lock and a limit does not depend on timing. A job
 * (base/job.h) begins with its starter's count, and hands the difference back. */
size_t memory_in_use(void);
/* For blocks that pass between threads: the one that gives them hands their bytes over, and the other takes them. */
void memory_hand_over(size_t bytes);
void memory_take_over(size_t bytes);

/* The hook must not return, or allocate. Without one, the process aborts. */
void memory_on_exhaustion(void (*hook)(void));
/* Ends the process as a failed allocation does; for libraries that report one. */
_Noreturn void memory_exhausted(void);

/* Asks for memory that will soon be read, so that several waits for it can overlap. Any address will do. */
static inline void memory_prefetch(const void *address)
{
    __builtin_prefetch(address);
    /* Or GCC takes a function that only prefetches for one that does nothing, and drops the calls to it. */
    __asm__ volatile("");
}

#endif
