#include "base/document.h"
#include "cmd/commands.h"
#include "gate/explanations.h"

/* NULL, with an error, if there is none of that id. */
static const Analyzer *find_analyzer(const char *id, Error *error)
{
    TextVector ids = {0};
    AnalyzerList analyzers = {0};
    explanations_list(&analyzers);
    for (size_t i = 0; i < analyzers.count; i++)
        VECTOR_PUSH(&ids, analyzers.items[i]->id);
    uint32_t choice = document_choose(id, "analyzer", ids.items, ids.count, error);
    const Analyzer *found = choice == NONE ? NULL : analyzers.items[choice];
    VECTOR_RELEASE(&analyzers);
    VECTOR_RELEASE(&ids);
    return found;
}

static Status run(Invocation *invocation)
{
    const Output *output = invocation_output(invocation);
    if (!output->explanation) {
        error_set(&invocation->error, "\"explain\" cannot write %s; use --output=markdown or text", output->name);
        return STATUS_CANNOT_RUN;
    }
    ReportOptions options = invocation_report_options(invocation);
    if (invocation->arguments.count == 0)
        output->explanation(NULL, &options, &invocation->out);
    for (size_t i = 0; i < invocation->arguments.count; i++) {
        const Analyzer *analyzer = find_analyzer(invocation->arguments.items[i], &invocation->error);
        if (!analyzer)
            return STATUS_CANNOT_RUN;
        output->explanation(analyzer, &options, &invocation->out);
    }
    return STATUS_RAN;
}

const Command EXPLAIN_COMMAND = {.name = "explain",
                                 .usage = "[ANALYZER]",
                                 .summary = "Say what an analyzer finds, why it costs, the fix, and when it is wrong.",
                                 .bit = FOR_EXPLAIN,
                                 .run = run};
