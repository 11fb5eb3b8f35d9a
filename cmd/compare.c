#include <math.h>

#include "cmd/commands.h"
#include "cmd/run/pairs.h"
#include "cmd/run/recorder.h"
#include "os/file.h"
#include "os/process.h"
#include "os/programs/files.h"

static const double DEFAULT_MAX_S = 300;
/* Blame needs a thousand samples or so of the base. Shares also wander from run to run, so it needs pairs until their
 * changes add up to the second: four pairs for 10%. */
static const double BASE_TO_SAMPLE_S = 1.5, CHANGE_TO_SAMPLE = 0.4;
enum { MOST_PROFILED_PAIRS = 8 };
/* A profiled run is given up after this many times the longest pair, and this long for the profiler itself. */
static const double PROFILER_SLOWDOWN = 10, PROFILER_START_S = 30;

typedef struct {
    Invocation *invocation;
    Runner runner;
    Sides sides;
    Measurement measurement;
    Notes notes;
    double until_s, longest_pair_s;
    RecordedRuns runs[SIDE_COUNT];
} Comparer;

/* Such a command would be called unchanged, whatever had happened to the code. */
static bool check_fixed_work(Comparer *comparer, Error *error)
{
    const TextVector *command = &comparer->invocation->arguments;
    const Runtime *runtime = recipes_runtime_of(&comparer->runner.recipes, command, ".");
    if (runtime->fixed_time && pattern_matches(runtime->fixed_time, slice_of(runner_quote(&comparer->runner, command))))
        return FAIL(error, "this benchmark runs for a fixed time, so both sides would take as long; %s",
                    runtime->fixed_work);
    return true;
}

static bool check_usage(Comparer *comparer, Error *error)
{
    Options *options = &comparer->invocation->options;
    if (comparer->invocation->arguments.count == 0)
        return FAIL(error, "\"compare\" needs a command; write flamelint compare --against=main -- COMMAND");
    if (options->in_turns && options->together)
        return FAIL(error, "--in-turns and --together are opposites; give one of them");
    if (options->head_dir && !options->source_root && !options->no_source && !file_is_absent(options->head_dir))
        options->source_root = options->head_dir;
    return sides_check_options(options, error) && check_fixed_work(comparer, error) &&
           (!options->sarif_file || files_check_writable(options->sarif_file, error));
}

static bool measure(Comparer *comparer, Error *error)
{
    const Options *options = &comparer->invocation->options;
    comparer->until_s = process_clock_s() + (options->max_time_ns > 0 ? options->max_time_ns / 1e9 : DEFAULT_MAX_S);
    PairOptions pair_options = {options->threshold, comparer->until_s, options->in_turns, options->together};
    if (!pairs_measure(&comparer->runner, &comparer->sides, &pair_options, &comparer->measurement, &comparer->notes,
                       &comparer->longest_pair_s, error))
        return false;
    comparer->measurement.notes = &comparer->notes;
    comparer->measurement.head_is_checkout = options->against != NULL;
    for (SideId side = 0; side < SIDE_COUNT; side++)
        comparer->measurement.names[side] = comparer->sides.of[side].name;
    return true;
}

static Target target_of(const Comparer *comparer, SideId id)
{
    const CommandSide *side = &comparer->sides.of[id];
    return (Target){.command = side->command,
                    .folder = side->folder,
                    .log = side->log,
                    .limit_s = PROFILER_SLOWDOWN * comparer->longest_pair_s + PROFILER_START_S};
}

/* Even with no change, one pair serves budgets, and calls that markers count. */
static size_t pairs_to_profile(const Measurement *measurement)
{
    const Estimate *estimate = measurement_decisive(measurement);
    if (measurement->verdict != CHANGE_REGRESSED && measurement->verdict != CHANGE_IMPROVED)
        return 1;
    double wanted = fmax(BASE_TO_SAMPLE_S / estimate->base_s, CHANGE_TO_SAMPLE / fabs(estimate->change));
    return (size_t)fmin(ceil(wanted), MOST_PROFILED_PAIRS);
}

static bool record_sides(Comparer *comparer, Error *error)
{
    Recorder recorder = {.runner = &comparer->runner};
    Target head = target_of(comparer, SIDE_HEAD);
    if (!recorder_prepare(&recorder, &head, &comparer->invocation->options, error))
        return false;
    size_t wanted = pairs_to_profile(&comparer->measurement);
    for (size_t pair = 0; pair < wanted && (pair == 0 || process_clock_s() < comparer->until_s); pair++) {
        runner_show_progress(&comparer->runner, runner_text(&comparer->runner, "profiling with %s, pair %zu of %zu",
                                                            recorder.profiler, pair + 1, wanted));
        for (SideId side = 0; side < SIDE_COUNT; side++) {
            Target target = target_of(comparer, side);
            RecordedRun run;
            if (!recorder_record(&recorder, &target, &run, error))
                return false;
            run.name = comparer->sides.of[side].name;
            VECTOR_PUSH(&comparer->runs[side], run);
        }
    }
    return true;
}

static void drop_profiles(Flamelint *flamelint)
{
    for (InputSet set = INPUTS_BASE; set <= INPUTS_HEAD; set++) {
        ProfileList profiles = flamelint_take_profiles(flamelint, set);
        profile_list_release(&profiles);
    }
}

/* The verdict does not depend on a profiler, so one that fails costs only the blame. */
static void add_profiles(Comparer *comparer)
{
    Flamelint *flamelint = comparer->invocation->workspace.flamelint;
    Error failure = {0};
    if (comparer->measurement.verdict != CHANGE_INCONCLUSIVE && !comparer->invocation->options.no_profile &&
        !(record_sides(comparer, &failure) &&
          recorded_runs_add(&comparer->runs[SIDE_BASE], flamelint, INPUTS_BASE, &failure) &&
          recorded_runs_add(&comparer->runs[SIDE_HEAD], flamelint, INPUTS_HEAD, &failure))) {
        drop_profiles(flamelint);
        prose_printf(notes_add(&comparer->notes), "There is no profile to name a function by: `%s`.",
                     shown(buffer_slice(&failure.message)).text);
    }
    error_release(&failure);
    /* Blame does as well without a diff that cannot be read. */
    flamelint_set_changed(flamelint, "the changes", slice_of(comparer->sides.changes), &failure);
    error_release(&failure);
    flamelint_set_measurement(flamelint, &comparer->measurement);
}

/* A package that is installed as a link to the head, or a path in the environment, has both sides run the same code. */
static bool check_base_ran_its_own_code(Comparer *comparer, Error *error)
{
    const ProfileList *profiles = flamelint_profiles(comparer->invocation->workspace.flamelint, INPUTS_BASE);
    const char *head = comparer->sides.of[SIDE_HEAD].root, *base = comparer->sides.of[SIDE_BASE].root;
    for (size_t i = 0; profiles->count > 0 && i < profiles->items[0].functions.count; i++) {
        Slice file = profile_function_file(&profiles->items[0], (FunctionId)i);
        if (!slice_cut_prefix(&file, head) || !slice_cut_prefix(&file, "/"))
            continue;
        const char *own = runner_text(&comparer->runner, "%s/%s", base, file.data);
        if (files_differ(own, runner_text(&comparer->runner, "%s/%s", head, file.data)))
            return FAIL(error,
                        "the base ran the head's %s instead of its own; use paths relative to the current folder, "
                        "and install each side by itself with --prepare",
                        file.data);
    }
    return true;
}

static Status run(Invocation *invocation)
{
    Comparer comparer = {.invocation = invocation};
    Error *error = &invocation->error;
    bool ok = runner_open(&comparer.runner, error) && check_usage(&comparer, error) &&
              invocation_check_out_file(invocation) && invocation_prepare(invocation, &QUESTION_COMPARISON) &&
              sides_open(&comparer.sides, &comparer.runner, &invocation->options, &invocation->arguments,
                         &comparer.notes, error) &&
              measure(&comparer, error);
    if (ok)
        add_profiles(&comparer);
    invocation->verify = runner_verify_command(&comparer.runner, &invocation->command_line);
    ok = ok && check_base_ran_its_own_code(&comparer, error);
    Status status = ok ? invocation_answer(invocation, &QUESTION_COMPARISON, NULL) : STATUS_CANNOT_RUN;
    for (SideId side = 0; side < SIDE_COUNT; side++)
        VECTOR_RELEASE(&comparer.runs[side]);
    notes_release(&comparer.notes);
    sides_release(&comparer.sides);
    runner_release(&comparer.runner);
    return status;
}

const Command COMPARE_COMMAND = {.name = "compare",
                                 .usage = "--against=REF -- COMMAND...",
                                 .summary = "Time a command here and at a git ref, fail if it got slower, and name the "
                                            "function.",
                                 .bit = FOR_COMPARE,
                                 .run = run};
