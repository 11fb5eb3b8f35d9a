/* The only place that picks the exit status and, but for progress and the MCP server's messages, that prints. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/progress.h"

static void print_error(const Error *error)
{
    Buffer clean = {0};
    error_show(error, &clean);
    fprintf(stderr, "flamelint: %s\n", buffer_text(&clean));
    buffer_release(&clean);
}

/* A reader that has seen enough, as `head` has, is no error. */
static bool print_output(const Buffer *out, Error *error)
{
    if ((fwrite(buffer_text(out), 1, out->size, stdout) == out->size && fflush(stdout) == 0) || errno == EPIPE)
        return true;
    return FAIL(error, "cannot write the report (%s); check where the output goes", strerror(errno));
}

static size_t terminal_columns(void)
{
    struct winsize size = {0};
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    TextVector arguments = {0};
    for (int i = 1; i < argc; i++)
        VECTOR_PUSH(&arguments, argv[i]);
    Host host = {.is_terminal = isatty(STDOUT_FILENO), .columns = terminal_columns()};
    ProgressLine progress = {0};
    if (isatty(STDERR_FILENO))
        host.progress = progress_line_start(&progress);
    Invocation invocation = {.host = &host};
    Status status = commands_run(&invocation, &arguments);
    progress_line_clear(&progress);
    if (status == STATUS_CANNOT_RUN || !print_output(&invocation.out, &invocation.error)) {
        print_error(&invocation.error);
        status = STATUS_CANNOT_RUN;
    }
    invocation_release(&invocation);
    VECTOR_RELEASE(&arguments);
    return (int)status;
}
