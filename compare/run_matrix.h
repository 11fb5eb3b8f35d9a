/* Several runs kept apart: what each function cost in each. A run's study may be dropped once it is added, so memory
 * follows distinct functions times runs, whatever the size of the profiles.
 *
 *                  run 0   run 1   run 2
 *     main    own      5       4       6
 *             total  100     110     240
 *     parse   own     40      45     170
 *             total   60      66     190
 *
 * Add the runs in any order, settle the matrix once, then read its rows. */
#ifndef COMPARE_RUN_MATRIX_H
#define COMPARE_RUN_MATRIX_H

#include "analysis/function_key.h"

/* What the caller knows of a run. */
typedef struct {
    uint32_t group; /* a side of a comparison; of a series, the file or folder that was named */
    double size;    /* of its input; 0 if not known */
} RunLabels;

typedef struct {
    SpellingId spelling;
    bool is_first_party;
    float own, total;
} MatrixCell;

typedef struct {
    Slice file;
    Slice name;          /* for reports */
    int64_t recorded_ns; /* since 1970; 0 if not known */
    RunLabels labels;
    double total;             /* of its view, in the metric's unit */
    double samples;           /* 0 if the metric's counts are not known */
    bool is_incomplete;       /* some of its input was lost */
    const Study *study;       /* borrowed; NULL once dropped */
    FunctionKey *keys;        /* by the study's FunctionId, once settled; until then, spellings. NULL once dropped */
    VECTOR(MatrixCell) cells; /* until settled */
} MatrixRun;

/* A zeroed one is empty and ready. */
typedef struct {
    VECTOR(MatrixRun) runs; /* they may be sorted until the matrix is settled */
    FunctionKeys keys;
    StringTable files;
    double *own, *total;  /* by key, then run */
    bool *is_first_party; /* by key: it owns stacks in some run */
} RunMatrix;

/* Borrows the study until the run is dropped. Returns the run, which is valid until the next is added. */
MatrixRun *run_matrix_add(RunMatrix *matrix, const Study *study, RunLabels labels);
/* Keeps the run's costs, and forgets its study. */
void run_matrix_drop(MatrixRun *run);
void run_matrix_settle(RunMatrix *matrix);
void run_matrix_release(RunMatrix *matrix);

/* Gives keys to a merge of runs too. Call it before settling, and pass what it returns to run_matrix_keys_of after. */
SpellingId *run_matrix_add_merge(RunMatrix *matrix, const Study *merge);

/* Turns a study's spellings into its keys, in place. */
void run_matrix_keys_of(const RunMatrix *matrix, const Study *study, uint32_t *spellings);

/* Every key is below this. */
static inline size_t run_matrix_key_count(const RunMatrix *matrix)
{
    return matrix->keys.count;
}

/* For each run: the function's own code, its closures and the libraries that they call. 0 for a library's. */
static inline const double *run_matrix_own(const RunMatrix *matrix, FunctionKey key)
{
    return matrix->own + key * matrix->runs.count;
}

/* For each run: the function with all that it calls. Recursion counts once. */
static inline const double *run_matrix_total(const RunMatrix *matrix, FunctionKey key)
{
    return matrix->total + key * matrix->runs.count;
}

/* The owner, if the stack ends in first-party code that has a name; otherwise NONE. */
FunctionId owner_at_end(const Study *study, StackId stack);

/* By StackId: whether a function with the key is on the stack. The caller frees it with memory_free. */
bool *stacks_through(const Profile *profile, const FunctionKey *keys, FunctionKey key);

/* Adds each stack's total to sums[ids[stack]], unless a stack above it has the same id, or its id is NONE. */
void sum_outermost(const Study *study, const uint32_t *ids, const Cost *stack_costs, double *sums, size_t id_count);

#endif
