/* The man page and docs/command-line.md, which leaves the examples to the other pages. */
#include "packaging/describe/describe.h"

#include "cmd/help.h"

static const char DESCRIPTION[] =
    "flamelint reads what a profiler recorded and reports, ranked, what is wrong, where in your own code, what it "
    "costs, and whether to not do it, do it cheaper or do it later. It works offline. Only record, compare and trend "
    "run programs: the commands that you give them, a profiler and, for compare, git or diff.\n\n"
    "A PROFILE is a file, an archive, a folder, or - for standard input. Its format is recognised by content, and "
    "several are merged. A file named like a subcommand is written ./top. Reports go to standard output, and "
    "everything else to standard error.\n";

static const char SYNTAX[] =
    "Options go before or after files, as --name=value or --name value, until --. A subcommand refuses an option that "
    "it does not take. RE is a PCRE2 pattern, and is not anchored. TIME has a unit, as in 300ms. \"Findings\" stands "
    "for flamelint without a subcommand, and \"most\" for every command but explain and mcp.\n";

static void add_commands(const Option *option, Buffer *out)
{
    if (option->commands == FOR_ALL) {
        buffer_add_text(out, "all");
        return;
    }
    if (option->commands == FOR_READING) {
        buffer_add_text(out, "most");
        return;
    }
    if ((option->commands & FOR_READING) == FOR_READING) {
        buffer_add_text(out, "all but ");
        describe_add_list(describe_subcommands((FOR_EXPLAIN | FOR_MCP) & ~option->commands), ", ", out);
        return;
    }
    TextVector names = describe_subcommands(option->commands);
    if (option->commands & FOR_ANALYZE)
        buffer_add_text(out, names.count ? "findings, " : "findings");
    describe_add_list(names, ", ", out);
}

static void add_meaning(const Option *option, Buffer *out)
{
    buffer_add_text(out, option->help);
    if (option->list_choices) {
        buffer_add_text(out, ". One of: ");
        describe_add_list(describe_choices(option), ", ", out);
    }
}

/* Appends the request, then the text as roff, which it empties. */
static void add_roff(const char *request, Buffer *text, Buffer *out)
{
    buffer_printf(out, "%s\n\\&", request);
    for (const char *at = buffer_text(text); *at; at++) {
        if (*at == '\n' && at[1] == '\n')
            buffer_add_text(out, "\n.PP");
        else if (*at == '\n')
            buffer_add_text(out, at[1] ? "\n\\&" : "");
        else if (*at == '-' || *at == '\\' || *at == '\'')
            buffer_add_text(out, *at == '-' ? "\\-" : *at == '\\' ? "\\e" : "\\(aq");
        else
            buffer_add_byte(out, *at);
    }
    buffer_add_byte(out, '\n');
    buffer_truncate(text, 0);
}

static void add_roff_text(const char *request, const char *text, Buffer *out)
{
    Buffer copy = {0};
    buffer_add_text(&copy, text);
    add_roff(request, &copy, out);
    buffer_release(&copy);
}

void describe_man(Buffer *out)
{
    Buffer text = {0};
    buffer_add_text(out, ".TH FLAMELINT 1 \"\" \"flamelint " FLAMELINT_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
                         ".SH NAME\nflamelint \\- a linter for profiles\n.SH SYNOPSIS\n");
    for (size_t i = 0; COMMANDS[i]; i++) {
        help_add_usage(COMMANDS[i], &text);
        add_roff(".TP\n.B", &text, out);
        add_roff_text(".ft R", COMMANDS[i]->summary, out);
    }
    add_roff_text(".SH DESCRIPTION", DESCRIPTION, out);
    add_roff_text(".SH OPTIONS", SYNTAX, out);
    for (const Option *option = OPTIONS; option->name; option++) {
        help_add_spelling(option, &text);
        add_roff(".TP\n.B", &text, out);
        add_meaning(option, &text);
        buffer_add_text(&text, ". For ");
        add_commands(option, &text);
        buffer_add_byte(&text, '.');
        add_roff(".ft R", &text, out);
    }
    add_roff_text(".SH EXIT STATUS", HELP_EXIT_STATUS, out);
    add_roff_text(".SH EXAMPLES\n.nf", HELP_EXAMPLES, out);
    add_roff_text(".fi\n.SH FILES\n.TP\n.B", "./.flamelint.json", out);
    add_roff_text(".ft R", "Settings: your code, rule packs, budgets and accepted findings.", out);
    add_roff_text(".SH SEE ALSO",
                  "The manual is docs/ in the source, and /usr/share/doc/flamelint/docs/ from the Debian package.",
                  out);
    buffer_release(&text);
}

void describe_markdown(Buffer *out)
{
    buffer_printf(out,
                  "# Command line\n\n<!-- `make docs` writes this page from the tables in cmd/. -->\n\n%s\n"
                  "Exit status: %s\n\n## Commands\n\n",
                  DESCRIPTION, HELP_EXIT_STATUS);
    for (size_t i = 0; COMMANDS[i]; i++) {
        buffer_add_text(out, "- `");
        help_add_usage(COMMANDS[i], out);
        buffer_printf(out, "`: %s\n", COMMANDS[i]->summary);
    }
    buffer_printf(out, "\n## Options\n\n%s\n| Option | Meaning | For |\n|---|---|---|\n", SYNTAX);
    for (const Option *option = OPTIONS; option->name; option++) {
        buffer_add_text(out, "| `");
        help_add_spelling(option, out);
        buffer_add_text(out, "` | ");
        add_meaning(option, out);
        buffer_add_text(out, " | ");
        add_commands(option, out);
        buffer_add_text(out, " |\n");
    }
}
