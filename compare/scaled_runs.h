/* The runs of a comparison on one scale, and the test of whether a cost differs between the sides.
 *
 * Costs are shares of the base's mean total, with each run divided by its speed. Noise is measured on their square
 * roots, where it is about the same for small costs and large ones. */
#ifndef COMPARE_SCALED_RUNS_H
#define COMPARE_SCALED_RUNS_H

#include "analysis/calls/traced_calls.h"
#include "compare/assignments.h"
#include "compare/changed_code.h"

/* Costs by key and by run. A zeroed table with its `runs` set is empty and ready. */
typedef struct {
    size_t runs;
    KeyTable keys;
    NumberVector cells;
} CostTable;

void cost_table_add(CostTable *table, uint64_t key, size_t run, double cost);
void cost_table_release(CostTable *table);

/* A cost for each run. */
static inline const double *cost_table_row(const CostTable *table, size_t number)
{
    return table->cells.items + number * table->runs;
}

typedef struct {
    SideId side;
    Assignments assignments;
    TracedCalls traced;
    double *weights;       /* by SampleId: the view's, less any stall */
    double total, stalled; /* their sum, and the weight of the stalls */
    double speed;          /* what most functions cost in it, as a multiple of the base's mean */
    double factor;         /* from its weights to costs */
} ScaledRun;

typedef struct {
    const RunMatrix *matrix;
    VECTOR(ScaledRun) runs; /* as in the matrix: the base's first */
    size_t counts[SIDE_COUNT];
    Assignments wholes[SIDE_COUNT];

    Presence *presence; /* by FunctionKey */
    Edit *edits;        /* by FunctionKey */
    double threshold;
    double measured[SIDE_COUNT]; /* each side's true total, where that was measured; else 0 */
    bool measured_differ;        /* beyond the error of that measurement */
    bool absolute;               /* speeds are not corrected for */
    bool total_is_steady;        /* the user vouches for the same work on the same machine */
    bool same_scale;             /* the sides' weights are in one unit */
    double base_total;           /* the mean, in the base's unit */
    double head_total;           /* the same, in the head's */
    double drift;                /* the head's speed over the base's, as measured; 0 without `same_scale` */
    /* The part of the drift that may be the machine's, or a change that spared only one function. It can make a rise
     * less significant, but never more. */
    double uncertain_drift;
    double first_party;   /* the share of the base that has an owner */
    bool speed_is_known;  /* enough functions tell it to outvote one that changed */
    bool slowed_unevenly; /* by more than machines differ: most functions may have regressed, and outvoted the rest */
    double sampling[SIDE_COUNT]; /* the variance that having only so many samples adds */
} ScaledRuns;

/* The sides are compared both ways: a fall is a rise towards the base. */
typedef struct {
    double from, to; /* mean costs */
    double size;
    double sure_size; /* less what a busy machine may have added */
    double error;     /* the standard error of the difference between their square roots */
    double z;         /* in standard errors, with the uncertain drift taken off */
    double plain_z;   /* with all of the drift trusted */
} Rise;

static inline SideId other_side(SideId side)
{
    return side == SIDE_BASE ? SIDE_HEAD : SIDE_BASE;
}

/* Borrows the matrix, which is settled and has dropped no run. Each run's group is its side. */
void scaled_runs_init(ScaledRuns *scaled, const RunMatrix *matrix);
/* Works out the speeds and factors. Set the members from `threshold` to `same_scale` first. */
void scaled_runs_calibrate(ScaledRuns *scaled);
void scaled_runs_release(ScaledRuns *scaled);

static inline bool scaled_runs_are_measured(const ScaledRuns *scaled)
{
    return scaled->measured[SIDE_BASE] > 0 && scaled->measured[SIDE_HEAD] > 0;
}

double scaled_runs_mean(const ScaledRuns *scaled, const double *row, SideId side);

/* `moved` is added to the cost on the side that the rise is from. */
Rise scaled_runs_rise(const ScaledRuns *scaled, const double *row, SideId to, double moved);
/* The rise of a function with all that it calls, whoever's it is. */
Rise scaled_runs_function_rise(const ScaledRuns *scaled, FunctionKey function, SideId to);

/* The same for the total, which is much steadier than any one function's part of it. */
Rise scaled_runs_total_rise(const ScaledRuns *scaled, const double *row, SideId to);
bool rise_is_significant(const ScaledRuns *scaled, Rise rise);

/* Whether a function with this much beneath it is the program, as `main` is, and no part of it. */
bool scaled_runs_is_everything(const ScaledRuns *scaled, double cost);

/* The least rise in a row that would be significant nine times in ten. With `is_new`, as a new call of its owner. */
double scaled_runs_detectable(const ScaledRuns *scaled, const double *row, bool is_new);
/* The runs a side that would make a rise significant, if it is real. */
size_t scaled_runs_needed_for(const ScaledRuns *scaled, Rise rise);

#endif
