#include "cmd/progress.h"

#include <stdio.h>
#include <time.h>

#include "model/quantity.h"

static const double QUIET_S = 1, PERIOD_S = 0.1;

static double now_s(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void report(void *context, uint64_t done, uint64_t size)
{
    ProgressLine *line = context;
    if (now_s() < line->due_s)
        return;
    Buffer text = {0};
    buffer_printf(&text, "flamelint: read %s", quantity_of((double)done, UNIT_BYTES).text);
    if (size >= done && size > 0)
        buffer_printf(&text, " (%s)", quantity_percent((double)done / (double)size).text);
    line->columns = (int)text.size > line->columns ? (int)text.size : line->columns;
    line->due_s = now_s() + PERIOD_S;
    fprintf(stderr, "\r%-*s", line->columns, buffer_text(&text));
    buffer_release(&text);
}

Progress progress_line_start(ProgressLine *line)
{
    *line = (ProgressLine){.due_s = now_s() + QUIET_S};
    return (Progress){report, line};
}

void progress_line_clear(const ProgressLine *line)
{
    if (line->columns > 0)
        fprintf(stderr, "\r%*s\r", line->columns, "");
}
