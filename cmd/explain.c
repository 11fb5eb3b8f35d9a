#include "analyzers/analyzers.h"
#include "base/document.h"
#include "cmd/commands.h"

static void write_analyzer(const Analyzer *analyzer, Buffer *out)
{
    const AnalyzerText *text = &analyzer->text;
    buffer_printf(
        out,
        "## %s\n\n%s.\n\n- **What it finds.** %s\n- **Why it costs.** %s\n- **Example.** %s\n- **The fix.** %s\n"
        "- **When it is wrong.** %s\n",
        analyzer->id, text->summary, text->finds, text->costs, text->example, text->fix, text->wrong);
}

static void write_all(Buffer *out)
{
    buffer_add_text(
        out, "# Analyzers\n\nThis is what `flamelint explain` prints. Analyzers are listed in the order that they run. "
             "A sample belongs to the first finding that claims it.\n\n| Id | Finds |\n|---|---|\n");
    for (size_t i = 0; ANALYZERS[i]; i++)
        buffer_printf(out, "| `%s` | %s |\n", ANALYZERS[i]->id, ANALYZERS[i]->text.summary);
    for (size_t i = 0; ANALYZERS[i]; i++) {
        buffer_add_byte(out, '\n');
        write_analyzer(ANALYZERS[i], out);
    }
}

static bool write_one(const char *id, Buffer *out, Error *error)
{
    TextVector ids = {0};
    for (size_t i = 0; ANALYZERS[i]; i++)
        VECTOR_PUSH(&ids, ANALYZERS[i]->id);
    uint32_t choice = document_choose(id, "analyzer", ids.items, ids.count, error);
    if (choice != NONE)
        write_analyzer(ANALYZERS[choice], out);
    VECTOR_RELEASE(&ids);
    return choice != NONE;
}

static Status run(Invocation *invocation)
{
    if (invocation->arguments.count == 0)
        write_all(&invocation->out);
    for (size_t i = 0; i < invocation->arguments.count; i++)
        if (!write_one(invocation->arguments.items[i], &invocation->out, &invocation->error))
            return STATUS_CANNOT_RUN;
    return STATUS_RAN;
}

const Command EXPLAIN_COMMAND = {.name = "explain",
                                 .usage = "[ANALYZER]",
                                 .summary = "Say what an analyzer finds, why it costs, the fix, and when it is wrong.",
                                 .bit = FOR_EXPLAIN,
                                 .run = run};
