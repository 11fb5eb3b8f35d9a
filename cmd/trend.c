#include "cmd/commands.h"
#include "cmd/run/sweep.h"

/* Whether -- comes before all of the arguments. */
static bool names_command(const Invocation *invocation)
{
    const TextVector *line = &invocation->command_line;
    return strcmp(line->items[line->count - invocation->arguments.count - 1], "--") == 0;
}

static Status record_and_answer(Invocation *invocation)
{
    Runner runner = {0};
    RecordedRuns runs = {0};
    Error *error = &invocation->error;
    invocation->verify = runner_verify_command(&runner, &invocation->command_line);
    bool ok = invocation_check_out_file(invocation) && invocation_prepare(invocation, &QUESTION_TREND) &&
              sweep_record(&runner, &invocation->options, &invocation->arguments, &runs, error) &&
              recorded_runs_add(&runs, invocation->workspace.flamelint, INPUTS_SERIES, error);
    Status status = ok ? invocation_answer(invocation, &QUESTION_TREND, NULL) : STATUS_CANNOT_RUN;
    VECTOR_RELEASE(&runs);
    runner_release(&runner);
    return status;
}

static Status run(Invocation *invocation)
{
    if (invocation->arguments.count == 0) {
        error_set(&invocation->error, "\"trend\" needs a series; name its profiles in order, or a folder of them");
        return STATUS_CANNOT_RUN;
    }
    if (names_command(invocation))
        return record_and_answer(invocation);
    if (invocation->options.profiler) {
        error_set(&invocation->error, "--profiler needs a command; put one after --, or leave the option out");
        return STATUS_CANNOT_RUN;
    }
    bool ok = invocation_prepare(invocation, &QUESTION_TREND) &&
              workspace_add_paths(&invocation->workspace, INPUTS_SERIES, &invocation->arguments, &invocation->error);
    return ok ? invocation_answer(invocation, &QUESTION_TREND, NULL) : STATUS_CANNOT_RUN;
}

const Command TREND_COMMAND = {
    .name = "trend",
    .usage = "PROFILE... | --sizes=N,N,... -- COMMAND...",
    .summary = "Name what grows: faster than the input, with --sizes; or over time, as a leak, a creep or a step.",
    .bit = FOR_TREND,
    .run = run};
