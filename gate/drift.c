/* A run's speed: the median, over the payers that matter on both sides, of its cost over the base's. It covers the
 * machine, the length of the run and the sampling rate at once, and one function that changed does not move it. */
#include <math.h>

#include "gate/trial.h"

/* A payer with less than this on either side is too noisy to tell speed by. */
static const double WITNESS_SHARE = 0.01;
/* Between runs of one workload, machines were seen to differ by up to about half. A larger difference that nearly all
 * of several witnesses agree on, to within AGREEMENT, is one of length or sampling rate, and so excuses nothing. */
static const double MOST_MACHINE_DRIFT = 1.8, AGREEMENT = 1.15, AGREEING_WITNESSES = 0.75;
enum { FEWEST_AGREEING = 3 };

static int compare_ratios(const void *left, const void *right)
{
    return compare_numbers(*(const double *)left, *(const double *)right);
}

/* Of two witnesses, one may be the function that changed, and their mean would share its change out. */
static double median(NumberVector *ratios)
{
    VECTOR_SORT(ratios, compare_ratios);
    double low = ratios->items[(ratios->count - 1) / 2], high = ratios->items[ratios->count / 2];
    if (ratios->count == 2)
        return low * high > 1 ? low : high;
    return (low + high) / 2;
}

static const CallTree *tree_of(const TrialRun *run)
{
    return &run->charges.study->view.tree;
}

/* A wait does not get shorter on a faster machine. */
static void tabulate(const Trial *trial, bool only_running, CostTable *table)
{
    for (size_t i = 0; i < trial->runs.count; i++) {
        const TrialRun *run = &trial->runs.items[i];
        const CallTree *tree = tree_of(run);
        for (SampleId id = 0; id < tree->metric->samples.count; id++)
            if (tree->weights[id] > 0 && (!only_running || tree->metric->samples.items[id].state == STATE_RUNNING))
                cost_table_add(table, charges_of(&run->charges, id).payer, i, tree->weights[id]);
    }
}

static void find_witnesses(const Trial *trial, const CostTable *table, const double *totals, IdVector *witnesses)
{
    for (uint32_t number = 0; number < table->keys.keys.count; number++) {
        bool matters = table->keys.keys.items[number] != UNKNOWN_ROOT;
        for (SideId side = 0; side < SIDE_COUNT; side++)
            matters &= trial_mean(trial, cost_table_row(table, number), side) >
                       WITNESS_SHARE * trial_mean(trial, totals, side);
        if (matters)
            VECTOR_PUSH(witnesses, number);
    }
}

static double speed_of(const Trial *trial, const CostTable *table, const IdVector *witnesses, size_t run)
{
    NumberVector ratios = {0};
    for (size_t i = 0; i < witnesses->count; i++) {
        const double *row = cost_table_row(table, witnesses->items[i]);
        VECTOR_PUSH(&ratios, row[run] / trial_mean(trial, row, SIDE_BASE));
    }
    double speed = ratios.count > 0 ? median(&ratios) : 0;
    VECTOR_RELEASE(&ratios);
    return speed;
}

static bool witnesses_agree(const Trial *trial, const CostTable *table, const IdVector *witnesses)
{
    double agreeing = 0;
    for (size_t i = 0; i < witnesses->count; i++) {
        const double *row = cost_table_row(table, witnesses->items[i]);
        double ratio = trial_mean(trial, row, SIDE_HEAD) / trial_mean(trial, row, SIDE_BASE) / trial->drift;
        agreeing += ratio < AGREEMENT && ratio > 1 / AGREEMENT;
    }
    return agreeing >= FEWEST_AGREEING && agreeing >= AGREEING_WITNESSES * (double)witnesses->count;
}

/* The head's requests per run over the base's; 0 unless markers counted them in every run. */
static double work_ratio(const Trial *trial)
{
    double requests[SIDE_COUNT] = {0};
    for (size_t i = 0; i < trial->runs.count; i++) {
        const TrialRun *run = &trial->runs.items[i];
        if (run->traced.requests == 0)
            return 0;
        requests[run->side] += (double)run->traced.requests / (double)trial->counts[run->side];
    }
    return requests[SIDE_HEAD] / requests[SIDE_BASE];
}

static double doubt_of(const Trial *trial, const CostTable *table, const IdVector *witnesses)
{
    if (trial->absolute || !trial->same_scale)
        return 1;
    if (work_ratio(trial) > 0)
        return trial->drift / work_ratio(trial);
    bool is_large = trial->drift > MOST_MACHINE_DRIFT || trial->drift < 1 / MOST_MACHINE_DRIFT;
    return is_large && witnesses_agree(trial, table, witnesses) ? 1 : trial->drift;
}

void trial_calibrate(Trial *trial)
{
    double *totals = memory_alloc(trial->runs.count, sizeof *totals);
    double *speeds = memory_alloc(trial->runs.count, sizeof *speeds);
    bool have_states = true;
    for (size_t i = 0; i < trial->runs.count; i++) {
        totals[i] = tree_of(&trial->runs.items[i])->analyzed;
        have_states &= tree_of(&trial->runs.items[i])->profile->runs.items[0].has_states;
    }
    trial->base_total = trial_mean(trial, totals, SIDE_BASE);
    double unit = trial->base_total > 0 ? trial->base_total : 1;

    CostTable table = {.runs = trial->runs.count};
    IdVector witnesses = {0};
    tabulate(trial, have_states, &table);
    find_witnesses(trial, &table, totals, &witnesses);
    for (size_t i = 0; i < trial->runs.count; i++) {
        speeds[i] = speed_of(trial, &table, &witnesses, i);
        if (speeds[i] == 0)
            speeds[i] = totals[i] > 0 ? totals[i] / unit : 1;
        TrialRun *run = &trial->runs.items[i];
        run->speed = trial->absolute ? 1 : speeds[i];
        run->factor = 1 / (run->speed * unit);
    }
    if (trial->same_scale)
        trial->drift = trial_mean(trial, speeds, SIDE_HEAD) / trial_mean(trial, speeds, SIDE_BASE);
    trial->doubt = doubt_of(trial, &table, &witnesses);

    VECTOR_RELEASE(&witnesses);
    cost_table_release(&table);
    memory_free(speeds);
    memory_free(totals);
}
