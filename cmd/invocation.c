#include "cmd/invocation.h"

#include "os/file.h"
#include "os/process.h"
#include "os/programs/files.h"
#include "os/save.h"
#include "report/report.h"

/* GitHub drops a step's whole summary when it is over 1 MiB. */
enum { MOST_SUMMARY_BYTES = 1000000 };

void invocation_init(Invocation *invocation, const Host *host)
{
    *invocation = (Invocation){
        .host = host,
        .workspace = {.flamelint = flamelint_open(), .options = &invocation->options, .progress = host->progress}};
    options_init(&invocation->options);
}

void invocation_release(Invocation *invocation)
{
    workspace_release(&invocation->workspace);
    invocation_drop_output(invocation);
    error_release(&invocation->error);
    VECTOR_RELEASE(&invocation->arguments);
    options_release(&invocation->options);
}

Content invocation_output(const Invocation *invocation)
{
    return spool_content(&invocation->spool, buffer_slice(&invocation->out));
}

void invocation_drop_output(Invocation *invocation)
{
    spool_release(&invocation->spool);
    buffer_release(&invocation->out);
}

static bool goes_to_terminal(const Invocation *invocation)
{
    return invocation->host->is_terminal && !invocation->options.out_file;
}

static const char *choose_output(const Invocation *invocation)
{
    if (invocation->options.output)
        return invocation->options.output;
    return goes_to_terminal(invocation) ? "text" : "markdown";
}

static bool wants_color(const Invocation *invocation)
{
    const char *when = invocation->options.color;
    if (when && strcmp(when, "auto") != 0)
        return strcmp(when, "always") == 0;
    return goes_to_terminal(invocation) && !*process_variable("NO_COLOR") &&
           strcmp(process_variable("TERM"), "dumb") != 0;
}

static size_t choose_columns(const Invocation *invocation)
{
    uint64_t columns = 0;
    if (slice_to_unsigned(slice_of(process_variable("COLUMNS")), &columns) && columns > 0)
        return size_from((double)columns);
    return invocation->options.out_file ? 0 : invocation->host->columns;
}

bool invocation_check_out_file(Invocation *invocation)
{
    const char *path = invocation->options.out_file;
    /* One that is there may be a device or a pipe. */
    return !path || !file_is_absent(path) || files_check_writable(path, &invocation->error);
}

bool invocation_prepare(Invocation *invocation, const Question *question)
{
    return flamelint_check_output(question, choose_output(invocation), &invocation->error) &&
           workspace_prepare(&invocation->workspace, &invocation->error);
}

static bool add_job_summary(Flamelint *flamelint, const char *verify, Error *error)
{
    const char *path = process_variable("GITHUB_STEP_SUMMARY");
    if (!*path)
        return true;
    Buffer summary = {0};
    bool ok = flamelint_render(flamelint,
                               &(Display){.output = "markdown", .most_bytes = MOST_SUMMARY_BYTES, .verify = verify},
                               &summary, error);
    buffer_add_byte(&summary, '\n');
    ok = ok && save_append(path, buffer_slice(&summary), error);
    if (!ok)
        error_prefix(error, "GITHUB_STEP_SUMMARY");
    buffer_release(&summary);
    return ok;
}

static bool save_sarif(Flamelint *flamelint, Display display, const char *path, Error *error)
{
    Buffer sarif = {0};
    display.output = "sarif";
    bool ok = flamelint_render(flamelint, &display, &sarif, error) && save_file(path, buffer_slice(&sarif), error);
    buffer_release(&sarif);
    return ok;
}

static bool render(Invocation *invocation)
{
    Flamelint *flamelint = invocation->workspace.flamelint;
    Error *error = &invocation->error;
    Display display = {.output = choose_output(invocation),
                       .color = wants_color(invocation),
                       .columns = choose_columns(invocation),
                       .verify = invocation->verify,
                       .drain = spool_drain(&invocation->spool, invocation->options.out_file)};
    const char *sarif_file = invocation->options.sarif_file;
    const Output *output = outputs_find(display.output);
    /* A job runs in its checkout, so files are named from there, whether or not they are quoted. */
    SourceFolder here = {0};
    SourceProvider repository = {0};
    display.repository = (output->listing || sarif_file) && !invocation->options.source_root ? &repository : NULL;
    bool ok = (!display.repository || source_folder_open(&here, ".", &repository, error)) &&
              flamelint_render(flamelint, &display, &invocation->out, error) &&
              (!output->has_job_summary || add_job_summary(flamelint, display.verify, error)) &&
              (!sarif_file || save_sarif(flamelint, display, sarif_file, error));
    source_folder_release(&here);
    return ok;
}

Status invocation_answer(Invocation *invocation, const Question *question, const char *subject)
{
    Workspace *workspace = &invocation->workspace;
    Error *error = &invocation->error;
    bool accepts = invocation->options.accept_all;
    if ((accepts && !workspace_hold_settings(workspace, error)) ||
        !flamelint_ask(workspace->flamelint, question, subject, error) || !render(invocation) ||
        (accepts && !workspace_save_settings(workspace, error)))
        return STATUS_CANNOT_RUN;
    return flamelint_gate_failed(workspace->flamelint) ? STATUS_GATE_FAILED : STATUS_RAN;
}

Status invocation_ask_of_arguments(Invocation *invocation, const Question *question, const char *subject)
{
    size_t first = subject != NULL;
    if (invocation->arguments.count <= first) {
        error_set(&invocation->error, "no profile was given; name a file, or - for standard input, or see --help");
        return STATUS_CANNOT_RUN;
    }
    TextVector paths = {invocation->arguments.items + first, invocation->arguments.count - first, 0};
    bool ok = invocation_prepare(invocation, question) &&
              workspace_add_paths(&invocation->workspace, INPUTS_MERGED, &paths, &invocation->error);
    return ok ? invocation_answer(invocation, question, subject) : STATUS_CANNOT_RUN;
}
