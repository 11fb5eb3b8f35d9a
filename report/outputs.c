#include "report/report.h"

// clang-format off
#define OUTPUTS(ROW) \
    ROW(MARKDOWN_OUTPUT) \
    ROW(JSON_OUTPUT) \
    ROW(TEXT_OUTPUT) \
    ROW(HTML_OUTPUT) \
    ROW(SARIF_OUTPUT) \
    ROW(GITHUB_OUTPUT) \
    ROW(JUNIT_OUTPUT)
// clang-format on

#define DECLARATION(output) extern const Output output;
#define ADDRESS(output) &(output),
OUTPUTS(DECLARATION)
static const Output *const TABLE[] = {OUTPUTS(ADDRESS)};

void outputs_list(TextVector *names)
{
    for (size_t i = 0; i < COUNT_OF(TABLE); i++)
        VECTOR_PUSH(names, TABLE[i]->name);
}

const Output *outputs_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(TABLE); i++)
        if (strcmp(TABLE[i]->name, name) == 0)
            return TABLE[i];
    return NULL;
}
