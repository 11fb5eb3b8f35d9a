#include "cmd/run/recorder.h"

#include <math.h>

#include "base/prose.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/programs/files.h"
#include "os/programs/threads.h"

/* From SIGINT until a program has shut down and written its profile. */
static const double SHUTDOWN_S = 10;
/* What cmd/recipes/recipe.sh ends with when the profiler is not for this job at all. */
enum { STATUS_UNSUITED = 3 };

static bool write_kit(Runner *runner, Error *error)
{
    for (const Embedded *file = RECIPE_FILES; file->name; file++)
        if (!files_write(runner_path(runner, runner_text(runner, "kit/%s", file->name)), file->content, error))
            return false;
    return true;
}

static const char *folder_for(const Recorder *recorder, const char *purpose)
{
    return runner_path(recorder->runner, runner_text(recorder->runner, "%s-%zu", purpose, recorder->count));
}

/* Release it with release_launch. */
static Launch launch_of(const Recorder *recorder, const Target *target, const char *step)
{
    Runner *runner = recorder->runner;
    Launch launch = {.folder = target->folder, .log = target->log};
    const char *words[] = {"/bin/sh", runner_path(runner, "kit/recipe.sh"), recorder->profiler, step};
    for (size_t i = 0; i < COUNT_OF(words) + target->command.count; i++)
        VECTOR_PUSH(&launch.words, i < COUNT_OF(words) ? words[i] : target->command.items[i - COUNT_OF(words)]);
    const char *variables[] = {runner_text(runner, "FLAMELINT_KIT=%s", runner_path(runner, "kit")),
                               runner_text(runner, "FLAMELINT_OUT=%s", folder_for(recorder, "out")),
                               runner_text(runner, "FLAMELINT_WORK=%s", folder_for(recorder, "work")),
                               runner_text(runner, "FLAMELINT_PID=%.0ld", target->process), /* empty for 0 */
                               runner_text(runner, "FLAMELINT_SECONDS=%.0f", ceil(target->duration_s))};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        VECTOR_PUSH(&launch.environment, variables[i]);
    return launch;
}

static void release_launch(Launch *launch)
{
    VECTOR_RELEASE(&launch->words);
    VECTOR_RELEASE(&launch->environment);
}

static const Runtime *runtime_of(Runner *runner, const Target *target, Error *error)
{
    Buffer program = {0};
    const Runtime *runtime = NULL;
    if (target->process == 0)
        runtime = recipes_runtime_of(&runner->recipes, &target->command, target->folder);
    else if (threads_program_of(target->process, &program, error))
        runtime = recipes_runtime_of(&runner->recipes, &WORDS(buffer_text(&program)), target->folder);
    buffer_release(&program);
    return runtime;
}

static bool choose_among(Recorder *recorder, const Target *target, const TextVector *profilers, Error *error)
{
    const char *refusal = NULL;
    for (size_t i = 0; i < profilers->count; i++) {
        recorder->profiler = profilers->items[i];
        Launch launch = launch_of(recorder, target, "check");
        Ending ending;
        const char *answer = runner_capture(recorder->runner, launch, &ending, error);
        release_launch(&launch);
        if (!answer)
            return false;
        if (ending_is_success(&ending)) {
            recorder->kind = *answer ? answer : NULL;
            return true;
        }
        refusal = answer;
        if (!recorder->better && ending.status != STATUS_UNSUITED)
            recorder->better = refusal;
    }
    refusal = recorder->better ? recorder->better : refusal;
    return FAIL(error, "%s", refusal && *refusal ? refusal : "no profiler could be tried; check that /bin/sh runs");
}

static bool check_program(const Target *target, Error *error)
{
    Buffer path = {0};
    bool ok = target->process != 0 || files_find_program(target->command.items[0], target->folder, &path) ||
              FAIL(error, "%s: there is no such program, or it may not be run; check the command, and PATH",
                   target->command.items[0]);
    buffer_release(&path);
    return ok;
}

static bool choose(Recorder *recorder, const Target *target, const char *wanted, Error *error)
{
    Runner *runner = recorder->runner;
    if (!check_program(target, error) || !write_kit(runner, error))
        return false;
    if (wanted)
        return choose_among(recorder, target, &WORDS(wanted), error);
    const Runtime *runtime = runtime_of(runner, target, error);
    return runtime && choose_among(recorder, target, &runtime->profilers, error);
}

bool recorder_prepare(Recorder *recorder, const Target *target, Options *options, Error *error)
{
    if (!choose(recorder, target, options->profiler, error))
        return false;
    if (recorder->better && !target->log)
        process_print_error("flamelint: using %s, since %s\n", recorder->profiler, recorder->better);
    return !recorder->kind || options->kind || options_set(options, options_find("kind"), recorder->kind, error);
}

typedef enum { END_BY_ITSELF, END_WHEN_ASKED, END_GIVEN_UP } End;

static End wait_for_end(Child *child, const Target *target)
{
    /* A profiler that attaches keeps its own time. */
    bool is_timed = target->duration_s > 0 && target->process == 0;
    double allowed_s = is_timed ? target->duration_s : target->limit_s > 0 ? target->limit_s : INFINITY;
    bool has_ended = child_wait(child, process_clock_s() + allowed_s);
    bool is_asked = !has_ended && (is_timed || scratch_was_interrupted());
    scratch_note_interrupts(false);
    if (is_asked) {
        child_interrupt(child);
        child_wait(child, process_clock_s() + SHUTDOWN_S);
    }
    child_stop(child);
    return has_ended ? END_BY_ITSELF : is_asked ? END_WHEN_ASKED : END_GIVEN_UP;
}

static bool run_step(Recorder *recorder, const Target *target, const char *name, End *end, Error *error)
{
    Launch launch = launch_of(recorder, target, target->process ? "attach" : "run");
    Child child;
    scratch_note_interrupts(target->ends_on_interrupt);
    bool has_started = child_start(&child, &recorder->runner->scratch, &launch, error);
    release_launch(&launch);
    if (!has_started)
        return false;
    *end = wait_for_end(&child, target);
    if (*end == END_GIVEN_UP)
        return FAIL(error, "%s took too long under %s; choose another with --profiler", name, recorder->profiler);
    if (*end == END_WHEN_ASKED || ending_is_success(&child.ending))
        return true;
    if (target->process)
        return runner_fail(recorder->runner, recorder->profiler, &child.ending, NULL,
                           "if it lacks permission, run flamelint with sudo", error);
    /* Its output was kept from the user, who has only seen it work without the profiler. */
    if (target->log)
        return runner_fail(recorder->runner, runner_text(recorder->runner, "under %s, %s", recorder->profiler, name),
                           &child.ending, target->log, "choose another with --profiler", error);
    return runner_fail(recorder->runner, name, &child.ending, NULL, "a failed run is not reported on", error);
}

static bool finish_step(Recorder *recorder, const Target *target, Error *error)
{
    Launch launch = launch_of(recorder, target, "finish");
    Ending ending;
    bool ok = runner_capture(recorder->runner, launch, &ending, error) &&
              (ending_is_success(&ending) ||
               runner_fail(recorder->runner, recorder->profiler, &ending, runner_path(recorder->runner, RUNNER_LOG),
                           "its recording could not be read", error));
    release_launch(&launch);
    return ok;
}

static bool has_files(const char *folder)
{
    StringTable paths = {0};
    files_list(folder, &paths);
    bool has = paths.strings.count > 0;
    string_table_release(&paths);
    return has;
}

bool recorder_record(Recorder *recorder, const Target *target, RecordedRun *recording, Error *error)
{
    Runner *runner = recorder->runner;
    recorder->count++;
    recording->folder = folder_for(recorder, "out");
    recording->name =
        target->process ? runner_text(runner, "process %ld", target->process) : runner_quote(runner, &target->command);
    const char *name = runner_text(runner, "\"%s\"", shown(slice_of(recording->name)).text);
    End end;
    if (!files_make_folders(runner_text(runner, "%s/", recording->folder), error) ||
        !files_make_folders(runner_text(runner, "%s/", folder_for(recorder, "work")), error) ||
        !run_step(recorder, target, name, &end, error) || !finish_step(recorder, target, error))
        return false;
    return has_files(recording->folder) ||
           FAIL(error, "%s recorded nothing of %s; %s", recorder->profiler, name,
                end == END_WHEN_ASKED ? "the program must exit when it is interrupted"
                                      : "give it more work and let it exit normally, or choose with --profiler");
}

/* The files are temporary, and their paths mean nothing to the user. What follows the last one is the cause. */
static void drop_paths(Error *error, const char *folder)
{
    Slice message = buffer_slice(&error->message);
    Slice rest = slice_from(message, slice_find_last(message, slice_of(folder)));
    size_t colon = slice_find(rest, slice_of(": "));
    if (colon == NOT_FOUND)
        return;
    Buffer cause = {0};
    buffer_add(&cause, slice_from(rest, colon + 2));
    buffer_release(&error->message);
    error->message = cause;
}

static bool load_one(const RecordedRun *recording, const LoadOptions *load_options, ProfileList *merged, Error *error)
{
    PathOptions options = {.load = *load_options};
    options.load.keep_apart = false;
    options.load.visit = NULL;
    if (!paths_load(&WORDS(recording->folder), &options, merged, error)) {
        drop_paths(error, recording->folder);
        error_prefix(error, "the recording of \"%s\"", shown(slice_of(recording->name)).text);
        return false;
    }
    for (Profile *profile = merged->items; profile < merged->items + merged->count; profile++)
        for (size_t i = 0; i < profile->runs.count; i++) {
            profile->runs.items[i].file = profile_add_string(profile, slice_of(recording->name));
            profile->runs.items[i].is_command = true;
        }
    return true;
}

static bool load(void *context, const LoadOptions *options, ProfileList *profiles, Error *error)
{
    const RecordedRuns *recordings = context;
    bool ok = true;
    for (size_t i = 0; ok && i < recordings->count; i++) {
        ProfileList merged = {0};
        ok = load_one(&recordings->items[i], options, &merged, error);
        for (size_t j = 0; j < merged.count; j++) {
            ok = ok && (!options->visit || options->visit(options->visit_context, &merged.items[j], false, error));
            VECTOR_PUSH(profiles, merged.items[j]);
        }
        VECTOR_RELEASE(&merged);
    }
    return ok;
}

bool recorded_runs_add(RecordedRuns *recordings, Flamelint *flamelint, InputSet set, Error *error)
{
    return flamelint_add_loader(flamelint, set, &(Loader){.load = load, .load_again = load, .context = recordings},
                                error);
}
