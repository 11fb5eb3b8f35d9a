#include "cmd/commands.h"

static bool choose_paths(Invocation *invocation, TextVector *base, TextVector *head)
{
    const TextVector *words = &invocation->arguments;
    *base = invocation->options.base;
    *head = invocation->options.head;
    if (words->count == 0 && base->count > 0 && head->count > 0)
        return true;
    if (words->count > 0 && base->count > 0 && head->count > 0)
        return FAIL(&invocation->error,
                    "%s: it is on neither side; --base and --head take one path each, so repeat them, or give folders",
                    words->items[0]);
    if (words->count != 2 || base->count > 0 || head->count > 0)
        return FAIL(
            &invocation->error,
            "\"diff\" needs two sides; write flamelint diff BASE HEAD, or give each run its own --base or --head");
    *base = (TextVector){words->items, 1, 0};
    *head = (TextVector){words->items + 1, 1, 0};
    return true;
}

static Status run(Invocation *invocation)
{
    TextVector base, head;
    bool ok = choose_paths(invocation, &base, &head) && invocation_prepare(invocation, &QUESTION_COMPARISON) &&
              workspace_add_sides(&invocation->workspace, &base, &head, &invocation->error);
    return ok ? invocation_answer(invocation, &QUESTION_COMPARISON, NULL) : STATUS_CANNOT_RUN;
}

const Command DIFF_COMMAND = {.name = "diff",
                              .usage = "BASE HEAD",
                              .summary = "Fail on regressions, and name the function. For several runs a side, give "
                                         "folders or repeat --base and --head.",
                              .bit = FOR_DIFF,
                              .run = run};
