/* The only place that picks the exit status and, but for progress, notes and the MCP server's messages, that prints. */
#include "cmd/commands.h"
#include "cmd/progress.h"
#include "os/heap.h"
#include "os/process.h"

static void end_without_memory(void)
{
    process_print_error("flamelint: out of memory; use a smaller profile or a machine with more memory\n");
    process_exit(STATUS_CANNOT_RUN);
}

static void print_error(const Error *error)
{
    Buffer clean = {0};
    error_show(error, &clean);
    process_print_error("flamelint: %s\n", buffer_text(&clean));
    buffer_release(&clean);
}

int main(int argc, char **argv)
{
    process_init();
    heap_prepare();
    flamelint_on_exhaustion(end_without_memory);
    TextVector arguments = {0};
    for (int i = 1; i < argc; i++)
        VECTOR_PUSH(&arguments, argv[i]);
    Host host = {.is_terminal = process_out_is_terminal(), .columns = process_out_columns()};
    ProgressLine progress = {0};
    if (process_error_is_terminal())
        host.progress = progress_line_start(&progress);
    Invocation invocation;
    invocation_init(&invocation, &host);
    Status status = commands_run(&invocation, &arguments);
    progress_line_clear(&progress);
    if (status != STATUS_CANNOT_RUN)
        process_write_out(invocation_output(&invocation), &invocation.error);
    if (error_is_set(&invocation.error)) {
        print_error(&invocation.error);
        status = STATUS_CANNOT_RUN;
    }
    invocation_release(&invocation);
    VECTOR_RELEASE(&arguments);
    return (int)status;
}
