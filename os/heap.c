/* For madvise, which POSIX lacks. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include "os/heap.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
#include <malloc.h>

#include "os/cores.h"

enum {
    HUGE_PAGE = 2 << 20,
    /* A larger start gains little, and strands more memory where tables have moved out of it to grow. */
    POOL_BYTES = 64 << 20,
    THREADS_PER_ARENA = 2,
    USUAL_MAPPINGS = 65536,
    /* Past the pool, a table this large is mapped by itself, so that it can grow without being copied. Mapping smaller
     * ones made `diff` fault in four times the pages, since it builds its tables again and again. */
    MAPPED_BYTES = 32 << 20
};

/* Page faults took a fifth of the time on large profiles. So the heap starts as one stretch in huge pages, which is
 * used again and again rather than given back. Pages that are never touched cost nothing. */
void heap_prepare(void)
{
    mallopt(M_TRIM_THRESHOLD, 2 * POOL_BYTES);
    /* A thread with an arena of its own is outside the pool, and cannot use what the others free. */
    mallopt(M_ARENA_MAX, (int)((cores_available() + 1) / THREADS_PER_ARENA));
    mallopt(M_MMAP_MAX, 0);
    char *pool = malloc(POOL_BYTES - HUGE_PAGE);
    if (pool)
        madvise(pool + (HUGE_PAGE - (uintptr_t)pool % HUGE_PAGE), POOL_BYTES - 2 * HUGE_PAGE, MADV_HUGEPAGE);
    free(pool);
    mallopt(M_MMAP_MAX, USUAL_MAPPINGS);
    mallopt(M_MMAP_THRESHOLD, MAPPED_BYTES);
}
#else
void heap_prepare(void)
{
}
#endif
