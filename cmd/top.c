#include "cmd/commands.h"

static Status run(Invocation *invocation)
{
    const Options *options = &invocation->options;
    const Output *output = invocation_output(invocation);
    if (!output->top)
        return invocation_refuse_output(invocation, "top");
    if (!invocation_study(invocation, 0))
        return STATUS_CANNOT_RUN;
    Top top;
    top_init(&top, &invocation->studies, options->sort && strcmp(options->sort, "total") == 0, (size_t)options->limit);
    output->top(&top, &invocation->report_options, &invocation->out);
    top_release(&top);
    return STATUS_RAN;
}

const Command TOP_COMMAND = {.name = "top",
                             .usage = "PROFILE...",
                             .summary = "List functions by self and total cost.",
                             .bit = FOR_TOP,
                             .run = run};
