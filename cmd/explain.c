#include "base/document.h"
#include "cmd/commands.h"
#include "gate/explanations.h"

static void write_analyzer(const Analyzer *analyzer, Buffer *out)
{
    const AnalyzerText *text = &analyzer->text;
    buffer_printf(
        out,
        "## %s\n\n%s.\n\n- **What it finds.** %s\n- **Why it costs.** %s\n- **Example.** %s\n- **The fix.** %s\n"
        "- **When it is wrong.** %s\n",
        analyzer->id, text->summary, text->finds, text->costs, text->example, text->fix, text->wrong);
}

static void write_all(const AnalyzerList *analyzers, Buffer *out)
{
    buffer_add_text(
        out, "# Analyzers\n\nThis is what `flamelint explain` prints. Analyzers are listed in the order that they run. "
             "A sample belongs to the first finding that claims it.\n\n| Id | Finds |\n|---|---|\n");
    for (size_t i = 0; i < analyzers->count; i++)
        buffer_printf(out, "| `%s` | %s |\n", analyzers->items[i]->id, analyzers->items[i]->text.summary);
    for (size_t i = 0; i < analyzers->count; i++) {
        buffer_add_byte(out, '\n');
        write_analyzer(analyzers->items[i], out);
    }
}

static bool write_one(const AnalyzerList *analyzers, const char *id, Buffer *out, Error *error)
{
    TextVector ids = {0};
    for (size_t i = 0; i < analyzers->count; i++)
        VECTOR_PUSH(&ids, analyzers->items[i]->id);
    uint32_t choice = document_choose(id, "analyzer", ids.items, ids.count, error);
    if (choice != NONE)
        write_analyzer(analyzers->items[choice], out);
    VECTOR_RELEASE(&ids);
    return choice != NONE;
}

static Status run(Invocation *invocation)
{
    AnalyzerList analyzers = {0};
    explanations_list(&analyzers);
    if (invocation->arguments.count == 0)
        write_all(&analyzers, &invocation->out);
    bool ok = true;
    for (size_t i = 0; ok && i < invocation->arguments.count; i++)
        ok = write_one(&analyzers, invocation->arguments.items[i], &invocation->out, &invocation->error);
    VECTOR_RELEASE(&analyzers);
    return ok ? STATUS_RAN : STATUS_CANNOT_RUN;
}

const Command EXPLAIN_COMMAND = {.name = "explain",
                                 .usage = "[ANALYZER]",
                                 .summary = "Say what an analyzer finds, why it costs, the fix, and when it is wrong.",
                                 .bit = FOR_EXPLAIN,
                                 .run = run};
