/* The options that any client may set, by name and from text. One table describes them all: the command line, its help,
 * the man page, completions and the MCP tools read it. */
#ifndef API_OPTIONS_H
#define API_OPTIONS_H

#include "base/error.h"
#include "base/vector.h"

/* Strings are borrowed from whoever set them. An option that was not given is NULL, empty, false or its default. */
typedef struct {
    TextVector apps, rules, source_maps, fail_on, base, head, roots;
    const char *output, *out_file, *color, *input_format, *metric, *kind, *thread, *focus, *ignore, *config;
    const char *source_root, *min_confidence, *sort, *to, *changed, *sizes;
    double since_ns, until_ns, latency_ns, requests, max_tokens, limit, threshold, max_memory, max_expansion;
    const char *profiler, *save, *against, *base_dir, *head_dir, *prepare, *sarif_file;
    double jobs, pid, duration_ns, max_time_ns;
    bool in_turns, together, no_profile, include_idle, no_source, absolute, accept_all, help, version;
    uint64_t given;      /* a bit for each row of OPTIONS */
    Buffer view_options; /* those that shape the view, quoted for a shell, each followed by a space */
} Options;

/* Bits, for saying which subcommands take an option. */
enum {
    FOR_ANALYZE = 1,
    FOR_TOP = 2,
    FOR_SHOW = 4,
    FOR_DIFF = 8,
    FOR_CONVERT = 16,
    FOR_EXPLAIN = 32,
    FOR_MCP = 64,
    FOR_TREND = 128,
    FOR_RECORD = 256, /* which takes those of FOR_ANALYZE too */
    FOR_COMPARE = 512,
    FOR_READING = FOR_COMPARE | FOR_ANALYZE | FOR_TOP | FOR_SHOW | FOR_DIFF | FOR_TREND | FOR_CONVERT,
    FOR_ALL = FOR_READING | FOR_RECORD | FOR_EXPLAIN | FOR_MCP
};

typedef enum {
    VALUE_NONE,     /* bool */
    VALUE_TEXT,     /* const char * */
    VALUE_PATH,     /* const char * */
    VALUE_TEXTS,    /* TextVector: the option may be repeated */
    VALUE_PATHS,    /* TextVector */
    VALUE_COUNT,    /* double, as are the rest: a whole number */
    VALUE_DURATION, /* in nanoseconds */
    VALUE_SHARE,    /* "5%" is 0.05 */
    VALUE_SIZE      /* in bytes */
} ValueType;

typedef struct {
    const char *name;
    const char *placeholder; /* NULL for VALUE_NONE */
    char letter;             /* 0 if it has no short form */
    ValueType type;
    size_t offset; /* in Options */
    unsigned commands;
    bool shapes_view;                        /* a finding's Verify command repeats it */
    double least;                            /* for numbers */
    void (*list_choices)(TextVector *names); /* NULL if any text will do */
    const char *help;
} Option;

/* It ends with a zeroed row. */
extern const Option OPTIONS[];

/* NULL if there is none of that name. */
const Option *options_find(const char *name);

void options_init(Options *options);
/* `value` is as a person would write it, and NULL for VALUE_NONE. */
bool options_set(Options *options, const Option *option, const char *value, Error *error);
void options_release(Options *options);

/* Whether the option of that name was set. */
bool options_given(const Options *options, const char *name);

/* Refuses options that the subcommand does not take, so that none is silently ignored. */
bool options_check_apply(const Options *options, unsigned command, const char *command_name, Error *error);

#endif
