#include "gate/explanations.h"

#include "analyzers/analyzers.h"

const Analyzer REGRESSION = {
    .id = "regression",
    .text = {
        .summary = "A function that costs more in the head than in the base, found by `flamelint diff`",
        .finds = "A rise of `--threshold` (5% of the base) or more that is four standard errors beyond the noise "
                 "between runs, after the speed of the machine is taken out; or five more calls of one shape in each "
                 "request, where markers count them.",
        .costs = "The change made the same work dearer. The finding's cost is the difference.",
        .example = "A dropped preload, after which 1 query a request became 170.",
        .fix = "Undo the new work or make it cheaper. If it is worth its cost, accept the finding by its id.",
        .wrong =
            "The two sides ran different workloads, or one run was disturbed. Three runs a side make that much rarer.",
    }};

const Analyzer BUDGET = {
    .id = "budget",
    .text = {
        .summary = "A limit from the settings file that the profile exceeds",
        .finds = "A function or category whose share or cost is over its limit, or a request that makes more calls "
                 "than allowed.",
        .costs = "Your team set the limit, so passing it always fails the gate.",
        .example = "`{\"calls\": \"sql\", \"max_per_request\": 20}`, and a request that runs 170 queries.",
        .fix = "Bring the cost back under the limit, or raise the limit on purpose.",
        .wrong = "Shares vary by a few points between runs, and times with the machine: leave room in the limit.",
    }};

void explanations_list(AnalyzerList *analyzers)
{
    for (size_t i = 0; ANALYZERS[i]; i++)
        VECTOR_PUSH(analyzers, ANALYZERS[i]);
    VECTOR_PUSH(analyzers, &REGRESSION);
    VECTOR_PUSH(analyzers, &BUDGET);
}
