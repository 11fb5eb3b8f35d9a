/* The costs of a comparison's runs, summed in the ways that its search needs. What has been reported can be taken out,
 * so that one cost is one finding. */
#ifndef COMPARE_COST_TABLES_H
#define COMPARE_COST_TABLES_H

#include "compare/scaled_runs.h"

typedef struct {
    const ScaledRuns *scaled;
    double **weights; /* by run, then SampleId; 0 once reported */
} Unreported;

void unreported_init(Unreported *unreported, const ScaledRuns *scaled);
void unreported_release(Unreported *unreported);
/* `flagged` is by FunctionKey. */
void unreported_remove_owners(Unreported *unreported, const bool *flagged);
void unreported_remove_beneath(Unreported *unreported, FunctionKey function);

/* A zeroed one is empty. */
typedef struct {
    CostTable own;       /* by owner */
    CostTable calls;     /* by owner and call */
    CostTable edges;     /* by owner and caller */
    CostTable inclusive; /* by owner, with all beneath it, once a sample however it recurses; and by NONE, everything */
} CostTables;

/* Each kind of table takes a pass of hashing over every run, so only those that are wanted are filled. */
enum { WANT_OWN = 1, WANT_CALLS_AND_EDGES = 2, WANT_INCLUSIVE = 4, WANT_ALL = 7 };

/* Replaces the tables. Only `within` and what is beneath it count, unless it is NONE. */
void cost_tables_fill(CostTables *tables, unsigned wanted, const Unreported *unreported, FunctionKey within);
void cost_tables_release(CostTables *tables);

#endif
