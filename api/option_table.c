#include "api/options.h"

#include "analysis/finding.h"
#include "formats/readers.h"
#include "formats/writer.h"
#include "report/markdown/markdown.h"

static void list_all(TextVector *names, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(names, words[i]);
}

static void list_colors(TextVector *names)
{
    static const char *const WHEN[] = {"auto", "always", "never"};
    list_all(names, WHEN, COUNT_OF(WHEN));
}

static void list_sorts(TextVector *names)
{
    static const char *const COLUMNS[] = {"self", "total"};
    list_all(names, COLUMNS, COUNT_OF(COLUMNS));
}

/* Each has a recipe in cmd/recipes/. */
static void list_profilers(TextVector *names)
{
    static const char *const PROFILERS[] = {"node",  "py-spy", "cprofile", "vernier", "stackprof",
                                            "rbspy", "jfr",    "go",       "perf-fp", "perf"};
    list_all(names, PROFILERS, COUNT_OF(PROFILERS));
}

static void list_confidences(TextVector *names)
{
    list_all(names, CONFIDENCE_NAMES, CONFIDENCE_COUNT);
}

static void list_kinds(TextVector *names)
{
    for (MetricKind kind = 0; kind < KIND_COUNT; kind++)
        VECTOR_PUSH(names, metric_kind_name(kind));
}

#define AT(member) offsetof(Options, member)

enum {
    FOR_REPORTS = FOR_COMPARE | FOR_ANALYZE | FOR_TOP | FOR_SHOW | FOR_DIFF | FOR_TREND,
    FOR_FINDINGS = FOR_COMPARE | FOR_ANALYZE | FOR_SHOW | FOR_DIFF | FOR_TREND,
    LEAST_TOKENS = LEAST_REPORT_BYTES / BYTES_PER_TOKEN
};

// clang-format off
const Option OPTIONS[] = {
    {"output", "FORMAT", 0, VALUE_TEXT, AT(output), FOR_REPORTS | FOR_EXPLAIN, .list_choices = outputs_list,
     .help = "how to report; text on a terminal, else markdown"},
    {"out-file", "FILE", 'o', VALUE_PATH, AT(out_file), FOR_READING | FOR_EXPLAIN,
     .help = "write there, atomically, and never over an input"},
    {"color", "WHEN", 0, VALUE_TEXT, AT(color), FOR_ALL, .list_choices = list_colors,
     .help = "colour the text output; auto honours NO_COLOR"},
    {"max-tokens", "N", 0, VALUE_COUNT, AT(max_tokens), FOR_REPORTS, .least = LEAST_TOKENS,
     .help = "size of a Markdown report, at 3 bytes a token (default 2000)"},
    {"source-root", "DIR", 0, VALUE_PATH, AT(source_root), FOR_READING, true,
     .help = "your source, to quote and to tell your code by (default: the git checkout here)"},
    {"source-maps", "PATH", 0, VALUE_PATHS, AT(source_maps), FOR_READING, true,
     .help = "a source map of bundled JavaScript, or a folder of them; repeatable"},
    {"no-source", NULL, 0, VALUE_NONE, AT(no_source), FOR_READING, true,
     .help = "read no source, and quote none"},

    {"input-format", "NAME", 0, VALUE_TEXT, AT(input_format), FOR_READING, true, .list_choices = readers_list,
     .help = "skip recognition"},
    {"metric", "NAME", 0, VALUE_TEXT, AT(metric), FOR_READING, true,
     .help = "one of the file's own metrics, or samples"},
    {"kind", "KIND", 0, VALUE_TEXT, AT(kind), FOR_READING, true, .list_choices = list_kinds,
     .help = "what the metric measures, where the file does not say"},
    {"thread", "RE", 0, VALUE_TEXT, AT(thread), FOR_READING, true,
     .help = "keep threads, processes or pprof labels that match"},
    {"focus", "RE", 0, VALUE_TEXT, AT(focus), FOR_READING, true,
     .help = "keep stacks with a function or file that matches"},
    {"ignore", "RE", 0, VALUE_TEXT, AT(ignore), FOR_READING, true,
     .help = "drop stacks with a function or file that matches"},
    {"since", "TIME", 0, VALUE_DURATION, AT(since_ns), FOR_READING, true,
     .help = "start this long after the first sample, such as 1.5s"},
    {"until", "TIME", 0, VALUE_DURATION, AT(until_ns), FOR_READING, true, .least = 1,
     .help = "stop this long after the first sample"},
    {"include-idle", NULL, 0, VALUE_NONE, AT(include_idle), FOR_READING, true,
     .help = "keep idle, start-up and profiler samples"},

    {"app", "RE", 0, VALUE_TEXTS, AT(apps), FOR_READING, true,
     .help = "your code is exactly the functions, files or modules that match; repeatable"},
    {"rules", "FILE", 0, VALUE_PATHS, AT(rules), FOR_READING, true,
     .help = "add a rule pack; repeatable"},
    {"config", "FILE", 0, VALUE_PATH, AT(config), FOR_READING, true,
     .help = "settings (default ./.flamelint.json)"},
    {"requests", "N", 0, VALUE_COUNT, AT(requests), FOR_ANALYZE | FOR_SHOW, true, .least = 1,
     .help = "requests served while recording"},
    {"latency", "TIME", 0, VALUE_DURATION, AT(latency_ns), FOR_ANALYZE | FOR_SHOW, true, .least = 1,
     .help = "their latency, to set against CPU per request"},

    {"fail-on", "LIST", 0, VALUE_TEXTS, AT(fail_on), FOR_ANALYZE | FOR_DIFF | FOR_TREND | FOR_COMPARE,
     .help = "exit 1 on these analyzers, on any, or on inconclusive"},
    {"min-confidence", "LEVEL", 0, VALUE_TEXT, AT(min_confidence), FOR_FINDINGS, .list_choices = list_confidences,
     .help = "leave out weaker findings"},
    {"accept-all", NULL, 0, VALUE_NONE, AT(accept_all), FOR_ANALYZE | FOR_DIFF | FOR_TREND | FOR_COMPARE,
     .help = "write today's findings into the settings file as accepted"},
    {"base", "FILE", 0, VALUE_PATHS, AT(base), FOR_DIFF,
     .help = "a run before the change, or a folder of them; repeatable"},
    {"head", "FILE", 0, VALUE_PATHS, AT(head), FOR_DIFF,
     .help = "a run after the change, or a folder of them; repeatable"},
    {"threshold", "PERCENT", 0, VALUE_SHARE, AT(threshold), FOR_DIFF | FOR_COMPARE,
     .help = "the smallest rise that fails (default 5%)"},
    {"absolute", NULL, 0, VALUE_NONE, AT(absolute), FOR_DIFF,
     .help = "same work on the same machine: do not correct for its speed"},
    {"changed", "FILE", 0, VALUE_PATH, AT(changed), FOR_DIFF,
     .help = "a unified diff or a list of paths; blame prefers what it touches"},
    {"sizes", "N,N,...", 0, VALUE_TEXT, AT(sizes), FOR_TREND,
     .help = "the size of each profile's input, to find what grows faster than it"},

    {"profiler", "NAME", 0, VALUE_TEXT, AT(profiler), FOR_RECORD | FOR_COMPARE | FOR_TREND, .list_choices = list_profilers,
     .help = "record with this one (default: the best that is here)"},
    {"save", "FILE", 0, VALUE_PATH, AT(save), FOR_RECORD,
     .help = "keep the profile"},
    {"pid", "PID", 0, VALUE_COUNT, AT(pid), FOR_RECORD, .least = 1,
     .help = "record a running process"},
    {"duration", "TIME", 0, VALUE_DURATION, AT(duration_ns), FOR_RECORD, .least = 1,
     .help = "stop recording after this long (default with --pid: 30s)"},
    {"against", "REF", 0, VALUE_TEXT, AT(against), FOR_COMPARE,
     .help = "the git commit or branch that is the base"},
    {"base-dir", "DIR", 0, VALUE_PATH, AT(base_dir), FOR_COMPARE,
     .help = "or the folder that is the base"},
    {"head-dir", "DIR", 0, VALUE_PATH, AT(head_dir), FOR_COMPARE,
     .help = "and the folder that is the head (default .)"},
    {"prepare", "SHELL", 0, VALUE_TEXT, AT(prepare), FOR_COMPARE,
     .help = "run once in each side's folder, to install and build"},
    {"max-time", "TIME", 0, VALUE_DURATION, AT(max_time_ns), FOR_COMPARE, .least = 1,
     .help = "give up as inconclusive after this long (default 5m)"},
    {"in-turns", NULL, 0, VALUE_NONE, AT(in_turns), FOR_COMPARE,
     .help = "never run both sides at once, as when they need one port or several cores"},
    {"together", NULL, 0, VALUE_NONE, AT(together), FOR_COMPARE,
     .help = "share one core even if several threads look busy, as Go's collector's can"},
    {"no-profile", NULL, 0, VALUE_NONE, AT(no_profile), FOR_COMPARE,
     .help = "stop at the verdict: no function is named, and no budget is checked"},
    {"sarif-file", "FILE", 0, VALUE_PATH, AT(sarif_file), FOR_COMPARE,
     .help = "write SARIF there as well, from the same measurement"},

    {"limit", "N", 0, VALUE_COUNT, AT(limit), FOR_TOP,
     .help = "how many functions; 0 is all (default 20)"},
    {"sort", "COLUMN", 0, VALUE_TEXT, AT(sort), FOR_TOP, .list_choices = list_sorts,
     .help = "what to sort by (default self)"},
    {"to", "FORMAT", 0, VALUE_TEXT, AT(to), FOR_CONVERT, .list_choices = writers_list,
     .help = "what to convert to"},
    {"root", "DIR", 0, VALUE_PATHS, AT(roots), FOR_MCP,
     .help = "where the server may read; repeatable (default .)"},

    {"max-memory", "SIZE", 0, VALUE_SIZE, AT(max_memory), FOR_READING | FOR_MCP, true, .least = 1,
     .help = "refuse input that needs more (default 4G); K, M and G are powers of 1024, with or without B"},
    {"max-expansion", "N", 0, VALUE_COUNT, AT(max_expansion), FOR_READING | FOR_MCP, true, .least = 1,
     .help = "refuse input that, past 512 MiB, expands more than N to 1 (default 500)"},
    {"jobs", "N", 0, VALUE_COUNT, AT(jobs), FOR_READING | FOR_MCP, .least = 1,
     .help = "work on at most N cores (default: all, up to 8); 1 starts no thread"},
    {"help", NULL, 'h', VALUE_NONE, AT(help), FOR_ALL, .help = "show this help"},
    {"version", NULL, 0, VALUE_NONE, AT(version), FOR_ALL, .help = "show the version"},
    {0},
};
// clang-format on

_Static_assert(COUNT_OF(OPTIONS) <= 64, "Options.given has a bit for each");
