#include "report/common/trend_sentences.h"

#include "report/common/sentences.h"

static void say_run(const MatrixRun *run, Buffer *prose)
{
    prose_printf(prose, "`%s`", shown(run->name).text);
    if (run->labels.size > 0)
        prose_printf(prose, " at size %.10g", run->labels.size);
}

void say_series(const Trend *trend, Buffer *prose)
{
    size_t count = trend->matrix.runs.count;
    prose_printf(prose, "%s, %s", quantity_counted((double)count, "run").text, count > 1 ? "from " : "");
    say_run(&trend->matrix.runs.items[0], prose);
    if (count > 1) {
        prose_add(prose, " to ");
        say_run(&VECTOR_LAST(&trend->matrix.runs), prose);
    }
    prose_add(prose, ".");
}

void say_last_run(const Trend *trend, Buffer *prose)
{
    prose_add(prose, trend->options.sizes.count > 0 ? "Largest: " : "Last: ");
    say_profile(trend->study, 0, prose);
}
