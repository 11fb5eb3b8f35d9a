#include "compare/cost_tables.h"

enum { LOOK_AHEAD = 16 };

static const Metric *metric_of(const ScaledRun *run)
{
    return run->assignments.study->view.selection.metric;
}

void unreported_init(Unreported *unreported, const ScaledRuns *scaled)
{
    *unreported = (Unreported){scaled, (double **)memory_alloc(scaled->runs.count, sizeof(double *))};
    for (size_t i = 0; i < scaled->runs.count; i++) {
        const ScaledRun *run = &scaled->runs.items[i];
        unreported->weights[i] = memory_alloc(metric_of(run)->samples.count, sizeof(double));
        memcpy(unreported->weights[i], run->weights, metric_of(run)->samples.count * sizeof(double));
    }
}

void unreported_release(Unreported *unreported)
{
    for (size_t i = 0; i < unreported->scaled->runs.count; i++)
        memory_free(unreported->weights[i]);
    memory_free((void *)unreported->weights);
}

void unreported_remove_owners(Unreported *unreported, const bool *flagged)
{
    for (size_t i = 0; i < unreported->scaled->runs.count; i++) {
        const ScaledRun *run = &unreported->scaled->runs.items[i];
        for (SampleId id = 0; id < metric_of(run)->samples.count; id++) {
            uint32_t owner = assignments_of(&run->assignments, id).owner;
            if (!owner_is_root(owner) && flagged[owner])
                unreported->weights[i][id] = 0;
        }
    }
}

void unreported_remove_beneath(Unreported *unreported, FunctionKey function)
{
    for (size_t i = 0; i < unreported->scaled->runs.count; i++) {
        const ScaledRun *run = &unreported->scaled->runs.items[i];
        bool *under = assignments_stacks_under(&run->assignments, function);
        for (SampleId id = 0; id < metric_of(run)->samples.count; id++) {
            StackId stack = metric_of(run)->samples.items[id].stack;
            if (stack != NONE && under[stack])
                unreported->weights[i][id] = 0;
        }
        memory_free(under);
    }
}

/* `costs`, by StackId, come in with only their own part in `total`. */
static void add_inclusive(CostTable *table, const ScaledRuns *scaled, size_t index, const bool *under, Cost *costs)
{
    const Assignments *assignments = &scaled->runs.items[index].assignments;
    const Profile *profile = assignments->study->profile;
    size_t keys = run_matrix_key_count(scaled->matrix);
    FunctionKey *owners = memory_alloc(profile_stack_count(profile), sizeof *owners);
    for (StackId stack = (StackId)profile_stack_count(profile); stack-- > 0;) {
        bool counts = assignments->stacks[stack].site == stack && (!under || under[stack]);
        owners[stack] = counts ? assignments->stacks[stack].owner : NONE;
        if (profile_caller(profile, stack) == NONE)
            cost_table_add(table, NONE, index, costs[stack].total);
        else
            costs[profile_caller(profile, stack)].total += costs[stack].total;
    }
    double *sums = memory_zeroed(keys, sizeof *sums);
    sum_outermost(assignments->study, owners, costs, sums, keys);
    /* In the order of the stacks, so that callees come after their callers. */
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
        if (stack + LOOK_AHEAD < profile_stack_count(profile))
            key_table_expect(&table->keys, owners[stack + LOOK_AHEAD]);
        if (owners[stack] == NONE || sums[owners[stack]] == 0)
            continue;
        cost_table_add(table, owners[stack], index, sums[owners[stack]]);
        sums[owners[stack]] = 0;
    }
    memory_free(sums);
    memory_free(owners);
}

static void expect(const CostTables *tables, Assignment assignment)
{
    key_table_expect(&tables->own.keys, assignment.owner);
    key_table_expect(&tables->calls.keys, id_pair(assignment.owner, assignment.call));
    key_table_expect(&tables->edges.keys, id_pair(assignment.owner, assignment.caller));
}

static void add_run(CostTables *tables, unsigned wanted, const Unreported *unreported, size_t index, FunctionKey within)
{
    const ScaledRun *run = &unreported->scaled->runs.items[index];
    bool *under = within == NONE ? NULL : assignments_stacks_under(&run->assignments, within);
    Cost *costs = memory_zeroed(profile_stack_count(run->assignments.study->profile), sizeof *costs);
    for (SampleId id = 0; id < metric_of(run)->samples.count; id++) {
        if (id + LOOK_AHEAD < metric_of(run)->samples.count)
            expect(tables, assignments_of(&run->assignments, id + LOOK_AHEAD));
        double cost = unreported->weights[index][id] * run->factor;
        StackId stack = metric_of(run)->samples.items[id].stack;
        if (cost == 0 || (under && (stack == NONE || !under[stack])))
            continue;
        Assignment assignment = assignments_at(&run->assignments, stack);
        if (wanted & WANT_OWN)
            cost_table_add(&tables->own, assignment.owner, index, cost);
        if (wanted & WANT_CALLS_AND_EDGES)
            cost_table_add(&tables->calls, id_pair(assignment.owner, assignment.call), index, cost);
        if ((wanted & WANT_CALLS_AND_EDGES) && assignment.caller != NONE)
            cost_table_add(&tables->edges, id_pair(assignment.owner, assignment.caller), index, cost);
        if (stack != NONE)
            costs[stack].total += cost;
    }
    if (wanted & WANT_INCLUSIVE)
        add_inclusive(&tables->inclusive, unreported->scaled, index, under, costs);
    memory_free(costs);
    memory_free(under);
}

void cost_tables_fill(CostTables *tables, unsigned wanted, const Unreported *unreported, FunctionKey within)
{
    cost_tables_release(tables);
    CostTable empty = {.runs = unreported->scaled->runs.count};
    *tables = (CostTables){empty, empty, empty, empty};
    for (size_t i = 0; i < unreported->scaled->runs.count; i++)
        add_run(tables, wanted, unreported, i, within);
}

void cost_tables_release(CostTables *tables)
{
    cost_table_release(&tables->own);
    cost_table_release(&tables->calls);
    cost_table_release(&tables->edges);
    cost_table_release(&tables->inclusive);
}
