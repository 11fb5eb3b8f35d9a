#include "compare/run_matrix.h"

#include <math.h>

FunctionId owner_at_end(const Study *study, StackId stack)
{
    Attribution attribution = study->attributions.stacks[stack];
    if (attribution.site != stack || labels_behaviour(&study->labels, attribution.owner)->unresolved)
        return NONE;
    return attribution.owner;
}

bool *stacks_through(const Profile *profile, const FunctionKey *keys, FunctionKey key)
{
    bool *under = memory_alloc(profile_stack_count(profile), sizeof *under);
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
        StackId above = profile_caller(profile, stack);
        under[stack] = (above != NONE && under[above]) || keys[profile_function_at(profile, stack)] == key;
    }
    return under;
}

void sum_outermost(const Study *study, const uint32_t *ids, const Cost *stack_costs, double *sums, size_t id_count)
{
    uint32_t *open_until = memory_zeroed(id_count, sizeof *open_until);
    for (uint32_t at = 0; at < profile_stack_count(study->profile); at++) {
        TrieVisit visit = study->attributions.depth_first[at];
        uint32_t id = ids[visit.node];
        if (id != NONE && trie_visit_is_outermost(visit, at, &open_until[id]))
            sums[id] += stack_costs[visit.node].total;
    }
    memory_free(open_until);
}

static void fill_cells(const RunMatrix *matrix, MatrixRun *run)
{
    const Study *study = run->study;
    size_t count = matrix->keys.spellings.count, stacks = profile_stack_count(study->profile);
    double *own = memory_zeroed(count, sizeof *own), *total = memory_zeroed(count, sizeof *total);
    bool *owns = memory_zeroed(count, sizeof *owns);
    Cost *costs = selection_stack_costs(&study->view.selection);
    SpellingId *spellings = memory_alloc(stacks, sizeof *spellings);
    for (StackId stack = 0; stack < stacks; stack++) {
        spellings[stack] = run->keys[profile_function_at(study->profile, stack)];
        FunctionId owner = study->attributions.stacks[stack].owner;
        if (owner == NONE || costs[stack].total == 0)
            continue;
        own[run->keys[owner]] += costs[stack].self;
        owns[run->keys[owner]] |= owner_at_end(study, stack) != NONE;
    }
    sum_outermost(study, spellings, costs, total, count);
    for (SpellingId id = 0; id < count; id++)
        if (total[id] != 0)
            VECTOR_PUSH(&run->cells, (MatrixCell){id, owns[id], (float)own[id], (float)total[id]});
    memory_free(spellings);
    memory_free(costs);
    memory_free(owns);
    memory_free(total);
    memory_free(own);
}

MatrixRun *run_matrix_add(RunMatrix *matrix, const Study *study, RunLabels labels)
{
    const Profile *profile = study->profile;
    const Selection *selection = &study->view.selection;
    StringId file = string_table_add(&matrix->files, profile_string(profile, profile->runs.items[0].file));
    StringId name = string_table_add(&matrix->files, profile_run_name(profile, 0));
    MatrixRun run = {.file = string_table_get(&matrix->files, file),
                     .name = string_table_get(&matrix->files, name),
                     .recorded_ns = profile->runs.items[0].recorded_ns,
                     .labels = labels,
                     .total = selection->analyzed,
                     .samples = selection->metric->type.counts == COUNTS_UNKNOWN ? 0 : selection->samples,
                     .is_incomplete = profile_is_incomplete(profile),
                     .study = study,
                     .keys = function_keys_add_run(&matrix->keys, study)};
    fill_cells(matrix, &run);
    VECTOR_PUSH(&matrix->runs, run);
    return &VECTOR_LAST(&matrix->runs);
}

SpellingId *run_matrix_add_merge(RunMatrix *matrix, const Study *merge)
{
    /* The merge of one run is that run, whose functions have just been spelled. */
    if (matrix->runs.count == 0 || VECTOR_LAST(&matrix->runs).study != merge)
        return function_keys_add_merge(&matrix->keys, merge);
    size_t count = merge->profile->functions.count;
    return memcpy(memory_alloc(count, sizeof(SpellingId)), VECTOR_LAST(&matrix->runs).keys, count * sizeof(SpellingId));
}

void run_matrix_drop(MatrixRun *run)
{
    memory_free(run->keys);
    run->keys = NULL;
    run->study = NULL;
}

void run_matrix_keys_of(const RunMatrix *matrix, const Study *study, uint32_t *spellings)
{
    for (FunctionId function = 0; function < study->profile->functions.count; function++)
        spellings[function] = matrix->keys.keys.items[spellings[function]];
}

void run_matrix_settle(RunMatrix *matrix)
{
    function_keys_settle(&matrix->keys);
    size_t keys = run_matrix_key_count(matrix), runs = matrix->runs.count;
    matrix->own = memory_zeroed(keys, runs * sizeof *matrix->own);
    matrix->total = memory_zeroed(keys, runs * sizeof *matrix->total);
    matrix->is_first_party = memory_zeroed(keys, sizeof *matrix->is_first_party);
    for (size_t column = 0; column < runs; column++) {
        MatrixRun *run = &matrix->runs.items[column];
        for (size_t i = 0; i < run->cells.count; i++) {
            MatrixCell cell = run->cells.items[i];
            FunctionKey key = matrix->keys.keys.items[cell.spelling];
            size_t at = key * runs + column;
            matrix->own[at] += cell.own;
            /* Namesakes share a key where some run has no files, and one of them may call another. */
            matrix->total[at] = fmin(matrix->total[at] + cell.total, run->total);
            matrix->is_first_party[key] |= cell.is_first_party;
        }
        VECTOR_RELEASE(&run->cells);
        if (run->study)
            run_matrix_keys_of(matrix, run->study, run->keys);
    }
}

void run_matrix_release(RunMatrix *matrix)
{
    for (size_t i = 0; i < matrix->runs.count; i++) {
        run_matrix_drop(&matrix->runs.items[i]);
        VECTOR_RELEASE(&matrix->runs.items[i].cells);
    }
    VECTOR_RELEASE(&matrix->runs);
    function_keys_release(&matrix->keys);
    string_table_release(&matrix->files);
    memory_free(matrix->own);
    memory_free(matrix->total);
    memory_free(matrix->is_first_party);
    *matrix = (RunMatrix){0};
}
