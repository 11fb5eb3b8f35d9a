#include "cmd/commands.h"
#include "cmd/run/recorder.h"
#include "os/file.h"
#include "os/process.h"
#include "os/programs/files.h"

/* Some thousands of samples, at any profiler's rate. */
static const double DEFAULT_ATTACH_S = 30;

static bool choose_target(Invocation *invocation, Target *target)
{
    const Options *options = &invocation->options;
    Error *error = &invocation->error;
    if ((invocation->arguments.count > 0) == (options->pid > 0))
        return FAIL(error, "\"record\" needs a command or a process; write flamelint record -- COMMAND, or give --pid");
    if (options->pid > INT32_MAX)
        return FAIL(error, "there is no process %.0f; check --pid", options->pid);
    *target = (Target){.command = invocation->arguments,
                       .process = (long)options->pid,
                       .folder = ".",
                       .duration_s = options->duration_ns / 1e9,
                       .ends_on_interrupt = true};
    if (target->process && target->duration_s == 0)
        target->duration_s = DEFAULT_ATTACH_S;
    return true;
}

/* Before the command is run, since that may take long. */
static bool check_save(const Options *options, Error *error)
{
    const char *save = options->save, *out_file = options->out_file;
    if (save && strcmp(save, "-") == 0)
        return FAIL(error, "--save cannot be standard output, where the report goes; name a file");
    if (save && out_file && (strcmp(save, out_file) == 0 || file_is_same(save, out_file)))
        return FAIL(error, "%s: it is where --save keeps the profile; give -o another file", out_file);
    return !save || files_check_writable(save, error);
}

static bool record(Invocation *invocation, Runner *runner, const Target *target, RecordedRun *recording)
{
    Error *error = &invocation->error;
    Recorder recorder = {.runner = runner};
    if (!runner_open(runner, error) || !recorder_prepare(&recorder, target, &invocation->options, error))
        return false;
    if (process_error_is_terminal())
        process_print_error("flamelint: recording with %s; Ctrl-C stops, and reports\n", recorder.profiler);
    return recorder_record(&recorder, target, recording, error);
}

static bool add_profile(Invocation *invocation, Runner *runner, RecordedRuns *recordings)
{
    Error *error = &invocation->error;
    if (invocation->options.save)
        return files_save_as_one(recordings->items[0].folder, invocation->options.save, error) &&
               workspace_add_paths(&invocation->workspace, INPUTS_MERGED,
                                   &(TextVector){&invocation->options.save, 1, 0}, error);
    invocation->verify = runner_verify_command(runner, &invocation->command_line);
    return recorded_runs_add(recordings, invocation->workspace.flamelint, INPUTS_MERGED, error);
}

static Status run(Invocation *invocation)
{
    Runner runner = {0};
    Target target;
    RecordedRun recording;
    RecordedRuns recordings = {&recording, 1, 0};
    bool ok = choose_target(invocation, &target) && check_save(&invocation->options, &invocation->error) &&
              invocation_check_out_file(invocation) && invocation_prepare(invocation, &QUESTION_DIAGNOSIS) &&
              record(invocation, &runner, &target, &recording) && add_profile(invocation, &runner, &recordings);
    Status status = ok ? invocation_answer(invocation, &QUESTION_DIAGNOSIS, NULL) : STATUS_CANNOT_RUN;
    runner_release(&runner);
    return status;
}

const Command RECORD_COMMAND = {.name = "record",
                                .usage = "-- COMMAND...",
                                .summary = "Profile a command, or a process with --pid, and rank what is wrong.",
                                .bit = FOR_ANALYZE | FOR_RECORD,
                                .run = run};
