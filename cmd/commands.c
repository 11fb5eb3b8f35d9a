#include "cmd/commands.h"

#include "base/prose.h"
#include "cmd/arguments.h"
#include "cmd/help.h"
#include "os/process.h"
#include "os/programs/files.h"
#include "os/save.h"
#include "report/report.h"

// clang-format off
#define ROWS(ROW) \
    ROW(ANALYZE_COMMAND) \
    ROW(TOP_COMMAND) \
    ROW(SHOW_COMMAND) \
    ROW(DIFF_COMMAND) \
    ROW(RECORD_COMMAND) \
    ROW(COMPARE_COMMAND) \
    ROW(TREND_COMMAND) \
    ROW(CONVERT_COMMAND) \
    ROW(EXPLAIN_COMMAND) \
    ROW(MCP_COMMAND)
// clang-format on

#define DECLARATION(command) extern const Command command;
#define ADDRESS(command) &(command),
ROWS(DECLARATION)
const Command *const COMMANDS[] = {ROWS(ADDRESS) NULL};

static const Command *find_command(const TextVector *words)
{
    for (size_t i = 1; words->count > 0 && COMMANDS[i]; i++)
        if (strcmp(COMMANDS[i]->name, words->items[0]) == 0)
            return COMMANDS[i];
    return COMMANDS[0];
}

/* In "flamelint record python3 -m app", the option is the program's. */
static void advise_dashes(const TextVector *words, Error *error)
{
    Buffer path = {0};
    if (words->count > 1 && slice_contains(slice_of(find_command(words)->usage), "-- COMMAND") &&
        files_find_program(words->items[1], ".", &path))
        buffer_printf(&error->message, "; if it is an option of \"%s\", write -- before that",
                      shown(slice_of(words->items[1])).text);
    buffer_release(&path);
}

/* A file's name does not choose the output, which is easy to miss in report.html. */
static void note_misnamed_file(const Command *command, const Options *options)
{
    const char *dot = strrchr(options->out_file, '.');
    bool is_for_reading = !dot || strcmp(dot, ".markdown") == 0 || strcmp(dot, ".text") == 0;
    if (!options->output && (options_find("output")->commands & command->bit) && !is_for_reading &&
        outputs_find(dot + 1))
        process_print_error("flamelint: the file was written as Markdown; for %s, give --output=%s\n", dot + 1,
                            dot + 1);
}

Status commands_run(Invocation *invocation, const TextVector *arguments)
{
    Options *options = &invocation->options;
    TextVector *words = &invocation->arguments;
    invocation->command_line = *arguments;
    if (!arguments_parse(arguments, options, words, &invocation->error)) {
        advise_dashes(words, &invocation->error);
        return STATUS_CANNOT_RUN;
    }
    const Command *command = find_command(words);
    if (options->help) {
        help_write(command, &invocation->out);
        return STATUS_RAN;
    }
    if (options->version) {
        help_write_version(&invocation->out);
        return STATUS_RAN;
    }
    if (command->name)
        memmove(words->items, words->items + 1, --words->count * sizeof *words->items);
    if (!options_check_apply(options, command->bit, command->name ? command->name : "flamelint PROFILE",
                             &invocation->error))
        return STATUS_CANNOT_RUN;
    if (options->out_file && strcmp(options->out_file, "-") == 0)
        options->out_file = NULL;

    Status status = command->run(invocation);
    if (status == STATUS_CANNOT_RUN || !options->out_file)
        return status;
    bool written = workspace_check_out_file(&invocation->workspace, &invocation->error) &&
                   save_content(options->out_file, invocation_output(invocation), &invocation->error);
    invocation_drop_output(invocation);
    if (written)
        note_misnamed_file(command, options);
    return written ? status : STATUS_CANNOT_RUN;
}
