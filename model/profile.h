/* What a profiler recorded: append-only, interned tables with integer ids. Readers fill it; everything else reads it.
 *
 * Nothing here is derived: totals live in a Selection. Memory follows the number of distinct stacks, because equal
 * samples are merged. Only the timeline (tracks, spans, markers) grows with the length of a recording, and it is
 * capped. The profile owns all of its tables and strings. */
#ifndef MODEL_PROFILE_H
#define MODEL_PROFILE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/tables/dense_index.h"
#include "base/tables/string_table.h"
#include "base/tables/trie.h"
#include "base/vector.h"

typedef uint32_t RunId, FunctionId, FrameId, StackId, ThreadId, MetricId, SampleId, TrackId;

/* The empty string has this id in every profile, so a zeroed StringId means "not known". */
enum { NO_STRING = 0 };

/* Spans and markers, in all. */
enum { TIMELINE_LIMIT = 4000000 };

/* One input. */
typedef struct {
    StringId file;
    const char *format;    /* the reader's name; a string constant */
    const char *runtime;   /* that the format implies, which may have no rule pack; a string constant, or NULL */
    double duration_ns;    /* 0 if not known */
    int64_t recorded_ns;   /* when the recording began, since 1970; 0 if the file does not say */
    int64_t start_ns;      /* of the first span; profile_finish sets it */
    bool is_command;       /* `file` is no path, but says what was run and recorded */
    bool has_clock;        /* span times are real; otherwise they are weights laid end to end, and show only order */
    bool has_states;       /* the profiler told running from waiting */
    bool stacks_estimated; /* the file held only a call graph, and the stacks are guessed from its edges */
    bool has_call_counts;  /* every call was counted: see Profile.calls */
    bool cut_short;
    bool lost_samples; /* some were damaged, and left out */
    uint32_t dumps;    /* how many thread or goroutine dumps its samples are the sum of; 0 if it is no dump */
    /* Exceptions that the program created, over the stretch in which the runtime counted them: 0 ns if it did not. */
    double exceptions, exceptions_span_ns;
} Run;

enum {
    FUNCTION_UNRESOLVED = 1, /* the profiler found no name: this one is a placeholder or an address */
    FUNCTION_KERNEL = 2,
    FUNCTION_NATIVE = 4,
    FUNCTION_JIT = 8
};

/* A function is its name, file, module and flags. Where the file gives a column, the position counts too: that tells
 * anonymous functions apart, within a run only. */
typedef struct {
    StringId name; /* bare: no offset, annotation, argument list, file or line */
    StringId file, module;
    uint32_t line, column; /* where it starts, from 1; 0 if not known */
    uint32_t flags;
} Function;

/* A function as a reader has it, before interning. Leave out what is not known. */
typedef struct {
    Slice name, file, module;
    uint32_t line, column, flags;
} FunctionText;

typedef struct {
    FunctionId function;
    uint32_t line; /* being executed, from 1; 0 if not known */
    bool inlined;
} Frame;

/* Threads of one name are one thread. Keep ids that change on every run out of the name. */
typedef struct {
    StringId name, process;
} Thread;

typedef enum {
    STATE_RUNNING, /* or not known */
    STATE_WAITING, /* for I/O, a lock, a timer or more work */
    STATE_STALLED, /* runnable, but waiting for the interpreter lock */
    STATE_GC,      /* paused for, or running, the collector, where no frame shows it */
    STATE_IDLE,    /* the format says that this is no work at all */
    STATE_BLOCKED, /* queued for a monitor or a channel, which a dump states and no frame shows */
    STATE_COUNT
} SampleState;

typedef struct {
    ThreadId thread;
    StackId stack;  /* NONE for a sample with no frames */
    uint8_t state;  /* a SampleState */
    bool truncated; /* the profiler lost the outermost frames */
    double value;   /* in the metric's unit */
    double count;   /* observations, which say how noisy a share is */
} Sample;

/* One real thread of one run. Order means something only within a track. */
typedef struct {
    RunId run;
    ThreadId thread;
} Track;

/* A stretch of time that one track spent in one sample's stack and state. */
typedef struct {
    int64_t start_ns, end_ns;
    double value; /* its part of the sample's value */
    float count;  /* and of its count */
    SampleId sample;
    TrackId track;
} Span;

typedef enum { UNIT_COUNT, UNIT_NANOSECONDS, UNIT_BYTES } Unit;
typedef enum { KIND_CPU, KIND_WALL, KIND_ALLOC, KIND_HEAP, KIND_LOCK, KIND_OTHER, KIND_COUNT } MetricKind;

typedef enum {
    COUNTS_UNKNOWN,   /* Sample.count means nothing */
    COUNTS_ESTIMATED, /* good enough to judge noise by: a lower bound, or weight divided by period */
    COUNTS_EXACT
} Counts;

/* Whether a metric is a head count: of the goroutines or threads that were at each stack at one moment. */
typedef enum {
    TASKS_NONE,
    TASKS_LIVE,   /* goroutines */
    TASKS_LEAKED, /* only the goroutines that the runtime has proven can never wake */
    TASKS_THREADS /* a thread dump, which is also one sample of wall time */
} Tasks;

typedef struct {
    Unit unit;
    MetricKind kind;
    Counts counts;
    Tasks tasks;
    bool
        kind_guessed; /* the file does not say what it measures. Time of either kind is KIND_CPU until analysis tells */
    bool is_signed;   /* negative values are legal: a difference between two profiles */
} MetricType;

/* What to add to a function's total, as summed from estimated stacks, to get the exact total that the file gave. */
typedef struct {
    FunctionId function;
    double value, count;
} TotalCorrection;

/* Something measured, with its samples. */
typedef struct {
    StringId name;
    MetricType type;
    VECTOR(Sample) samples;
    VECTOR(Span) spans; /* empty if order is unknown; by track, then time, once the profile is finished */
    VECTOR(TotalCorrection) corrections;
    DenseIndex sample_index; /* by stack */
} Metric;

typedef struct {
    StringId key, value;
} MarkerField;

/* An event that was traced, not sampled. Rule packs say what its name means. */
typedef struct {
    int64_t start_ns, end_ns; /* on the clock of its run's spans */
    TrackId track;
    StringId name;
    StackId stack;                     /* NONE if not known */
    uint32_t first_field, field_count; /* in Profile.marker_fields */
} Marker;

/* All the calls from one line of a function to another function. Unlike estimated stacks, these are exact. */
typedef struct {
    FunctionId caller, callee; /* the caller is NONE for calls from outside the recording */
    uint32_t line;             /* in the caller; 0 if not known */
    double count;
    double value; /* the callee's total under these calls, in the default metric */
} CallCount;

typedef enum {
    LOCK_HELD,
    LOCK_AWAITED, /* the thread is queued to take it */
    LOCK_SIGNAL   /* the thread waits to be notified through it: of work, of an answer, or of a pool's free slot */
} LockRole;

/* What one thread had to do with one lock, in one thread dump. */
typedef struct {
    RunId run;
    uint32_t dump;       /* of the run, from 0 */
    uint32_t task, lock; /* numbers that tell threads of one name, and locks, apart. Compare them only within a dump */
    LockRole role;
    bool in_deadlock; /* the runtime itself says that this wait is part of one */
    StringId type;    /* the lock's class */
    ThreadId thread;
    StackId stack; /* the thread's */
    StackId site;  /* that stack, as far as the frame that took or awaits the lock; NONE if not known */
} LockUse;

/* Goroutines of one dump that are alike. */
typedef struct {
    RunId run;
    uint32_t dump;
    StackId stack;
    FrameId creator;  /* the `go` statement; NONE if not known */
    StringId state;   /* as the runtime words it: "chan send", "IO wait", "running" */
    uint32_t minutes; /* that they have waited; 0 for less than one */
    bool is_leaked;   /* the runtime has proven that they can never wake */
    double count;
} TaskGroup;

/* Damage that was worked around. */
typedef struct {
    const char *code; /* a string constant; permanent, like an analyzer's id */
    StringId message; /* prose: see base/prose.h */
    size_t count;
} Warning;

typedef struct {
    StringTable strings;
    VECTOR(Run) runs;
    VECTOR(Function) functions;
    VECTOR(Frame) frames;
    Trie stacks; /* a stack is its caller's stack and a frame; a label is a FrameId */
    VECTOR(Thread) threads;
    VECTOR(Metric) metrics;
    MetricId default_metric;
    VECTOR(Track) tracks;
    VECTOR(Marker) markers; /* by track, then start, once the profile is finished */
    VECTOR(MarkerField) marker_fields;
    size_t timeline_size;
    bool timeline_dropped; /* it passed TIMELINE_LIMIT, so there are no spans or markers */
    VECTOR(CallCount) calls;
    VECTOR(LockUse) lock_uses;     /* by run, then dump */
    VECTOR(TaskGroup) task_groups; /* likewise */
    VECTOR(Warning) warnings;
    DenseIndex function_index, frame_index; /* by name, and by function */
    HashIndex thread_index, call_index;
    size_t weights, bad_weights; /* samples that were added, and those among them whose weight made no sense */
} Profile;

void profile_init(Profile *profile);
void profile_release(Profile *profile);

/* --- Building. Each returns the id of an equal row, if there is one. --- */

StringId profile_add_string(Profile *profile, Slice text);
FunctionId profile_add_function(Profile *profile, const FunctionText *text);
FrameId profile_add_frame(Profile *profile, FunctionId function, uint32_t line, bool inlined);
/* Starts to fetch from memory what adding that frame will need. */
void profile_expect_frame(const Profile *profile, FunctionId function, uint32_t line);
ThreadId profile_add_thread(Profile *profile, Slice name, Slice process);
/* Metrics are equal when their names, units and kinds are. The first is the default until a reader says otherwise. */
MetricId profile_add_metric(Profile *profile, Slice name, MetricType type);

static inline StackId profile_add_stack(Profile *profile, StackId caller, FrameId frame)
{
    return trie_add(&profile->stacks, caller, frame);
}

/* Adds to an equal sample's value and count. A weight that is not finite, or is negative in an unsigned metric, counts
 * as 0, and profile_finish reports it. */
SampleId profile_add_sample(Profile *profile, MetricId metric, Sample sample);

/* Adds to the count and value of a row with the same caller, callee and line. */
void profile_add_calls(Profile *profile, CallCount calls);

/* A new track in the latest run. */
TrackId profile_add_track(Profile *profile, ThreadId thread);
/* Makes room at once for so many more, which saves copying them as they grow. */
void profile_expect_spans(Profile *profile, MetricId metric, size_t count);
void profile_expect_markers(Profile *profile, size_t count);
/* Adds the sample, whose thread is the track's, and a span for it. */
void profile_add_timed_sample(Profile *profile, MetricId metric, Sample sample, TrackId track, int64_t start_ns,
                              int64_t end_ns);
/* The two halves of that, for a reader that meets one sample many times and remembers its id. The first adds the sample
 * with no weight, if it is not there. */
SampleId profile_find_sample(Profile *profile, MetricId metric, Sample sample);
void profile_add_to_sample(Profile *profile, MetricId metric, SampleId id, double value, double count, TrackId track,
                           int64_t start_ns, int64_t end_ns);
/* Fills in the marker's first_field and field_count. */
void profile_add_marker(Profile *profile, Marker marker, const MarkerField *fields, size_t field_count);
/* Makes room for spans or markers. False when the timeline has passed its limit, and so has been dropped. */
bool profile_extend_timeline(Profile *profile, size_t size);

/* Warnings with one code and message are one, and their counts add up. A count of 0 adds nothing. */
void profile_warn(Profile *profile, const char *code, size_t count, const char *message);

/* --- Reading. --- */

/* Terminated, and valid until the profile is released. */
static inline Slice profile_string(const Profile *profile, StringId id)
{
    return string_table_get(&profile->strings, id);
}

static inline size_t profile_stack_count(const Profile *profile)
{
    return profile->stacks.nodes.count;
}

static inline StackId profile_caller(const Profile *profile, StackId stack)
{
    return profile->stacks.nodes.items[stack].parent;
}

/* The innermost frame of a stack, and its function. */
static inline const Frame *profile_frame_at(const Profile *profile, StackId stack)
{
    return &profile->frames.items[profile->stacks.nodes.items[stack].label];
}

static inline FunctionId profile_function_at(const Profile *profile, StackId stack)
{
    return profile_frame_at(profile, stack)->function;
}

/* A pass over the stacks in order reads their frames, and its own rows for their callers, at random. This asks for
 * those that it will soon need, which about halves its time. */
static inline void profile_look_ahead(const Profile *profile, StackId stack, const void *rows, size_t row_size)
{
    enum { DISTANCE = 24 };
    if (stack + DISTANCE >= profile_stack_count(profile))
        return;
    TrieNode later = profile->stacks.nodes.items[stack + DISTANCE];
    memory_prefetch(&profile->frames.items[later.label]);
    memory_prefetch((const char *)rows + (later.parent == NONE ? 0 : later.parent) * row_size);
}

static inline Slice profile_function_name(const Profile *profile, FunctionId function)
{
    return profile_string(profile, profile->functions.items[function].name);
}

static inline Slice profile_function_file(const Profile *profile, FunctionId function)
{
    return profile_string(profile, profile->functions.items[function].file);
}

/* What a report calls a run: its file without the folders, or its whole command. */
static inline Slice profile_run_name(const Profile *profile, size_t run)
{
    Slice file = profile_string(profile, profile->runs.items[run].file);
    return profile->runs.items[run].is_command ? file : slice_base_name(file);
}

static inline FunctionText profile_function_text(const Profile *profile, FunctionId id)
{
    const Function *function = &profile->functions.items[id];
    return (FunctionText){.name = profile_string(profile, function->name),
                          .file = profile_string(profile, function->file),
                          .module = profile_string(profile, function->module),
                          .line = function->line,
                          .column = function->column,
                          .flags = function->flags};
}

/* The value of one of a marker's fields; NO_STRING if it has none. */
StringId profile_marker_field(const Profile *profile, const Marker *marker, StringId key);

/* Summed over the runs; 0 if any is not known. */
double profile_duration_ns(const Profile *profile);

/* Of threads or goroutines, over all runs; 0 if it holds none. */
size_t profile_count_dumps(const Profile *profile);

/* Whether every run told running from waiting. */
bool profile_has_states(const Profile *profile);
/* Whether any run's stacks are guessed. */
bool profile_has_estimated_stacks(const Profile *profile);
/* Whether some of the input was lost: a run stops early or has damaged samples, or one beside it could not be read. */
bool profile_is_incomplete(const Profile *profile);
/* The run that a reader is filling. */
static inline Run *profile_current_run(Profile *profile)
{
    return &VECTOR_LAST(&profile->runs);
}

/* As the JSON output and the options spell them. */
const char *unit_name(Unit unit);
const char *metric_kind_name(MetricKind kind);

static inline bool metric_kind_is_time(MetricKind kind)
{
    return kind == KIND_CPU || kind == KIND_WALL;
}

#endif
