/* For sched_getaffinity, and for the count of processors on macOS. */
#define _GNU_SOURCE      /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define _DARWIN_C_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include "os/cores.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* What a first thread usually has. By default musl gives the others 128 KiB and macOS 512 KiB, which the demangler can
 * outgrow. */
enum { STACK_BYTES = 8 << 20 };

/* glibc reserves 64 MiB of addresses for each thread's heap. Under "ulimit -v" that, and the stack, must stay a small
 * part, or input that fits on one thread would run out of memory. */
enum { ADDRESS_BYTES_PER_THREAD = 1 << 30 };

typedef struct {
    pthread_t id;
    Cores *cores;
    JobFunction *function;
    void *context;
} Thread;

static long count_processors(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
#ifdef _SC_NPROCESSORS_ONLN
    return sysconf(_SC_NPROCESSORS_ONLN);
#else
    return 1;
#endif
}

size_t cores_available(void)
{
    long count = count_processors();
    struct rlimit addresses;
    if (count > 1 && getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY &&
        addresses.rlim_cur / ADDRESS_BYTES_PER_THREAD < (rlim_t)count)
        count = 1 + (long)(addresses.rlim_cur / ADDRESS_BYTES_PER_THREAD);
    return count > 1 ? (size_t)count : 1;
}

static bool reserve(Cores *cores)
{
    size_t spare = atomic_load(&cores->spare);
    while (spare > 0 && !atomic_compare_exchange_weak(&cores->spare, &spare, spare - 1))
        continue;
    return spare > 0;
}

static void *run(void *context)
{
    const Thread *thread = context;
    thread->function(thread->context);
    atomic_fetch_add(&thread->cores->spare, 1);
    return NULL;
}

static bool create(Thread *thread)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous);
    bool ok = pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0 &&
              pthread_create(&thread->id, &attributes, run, thread) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return ok;
}

static void *start(Executor *executor, JobFunction *function, void *context)
{
    Cores *cores = (Cores *)executor;
    if (!reserve(cores))
        return NULL;
    /* Not counted, so that --max-memory refuses the same input with threads as without. */
    Thread *thread = malloc(sizeof *thread);
    if (thread)
        *thread = (Thread){.cores = cores, .function = function, .context = context};
    if (thread && create(thread))
        return thread;
    /* The core stays reserved: a system that refuses one thread would refuse the next. */
    free(thread);
    return NULL;
}

static void join(Executor *executor, void *thread)
{
    (void)executor;
    pthread_join(((Thread *)thread)->id, NULL);
    free(thread);
}

void cores_init(Cores *cores, size_t count)
{
    cores->executor = (Executor){count, start, join};
    atomic_init(&cores->spare, count - 1);
}

void cores_overcommit(Cores *cores)
{
    if (cores->executor.cores > 1)
        atomic_fetch_add(&cores->spare, 1);
}
