/* Puts the runs on one scale, and says how much of the difference in their speeds can be trusted. */
#include <math.h>

#include "compare/speeds.h"
#include "compare/statistics.h"

/* Between runs of one workload, machines were seen to differ by up to about half. A larger difference is one of length
 * or sampling rate, and so is trusted, if nearly all of several references agree on it and no call was spared. */
static const double MOST_MACHINE_DRIFT = 1.8, AGREEING_REFERENCES = 0.75;
/* A reference agrees when it is nearer to the drift than this part of the way to no change, on a logarithmic scale. */
static const double AGREEMENT = 0.25;
/* And within this factor of it, however large the drift. A busy machine can make one too, but an uneven one. */
static const double MOST_DISAGREEMENT = 1.35;
/* A call with this share of the shorter side was spared if its cost stayed within this factor. */
static const double SPARED_SHARE = 0.02, SPARED_FACTOR = 1.2;

static const Selection *selection_of(const ScaledRun *run)
{
    return &run->assignments.study->view.selection;
}

static bool references_agree(const Speeds *speeds)
{
    double agreeing = 0;
    for (size_t i = 0; i < speeds->ratios.count; i++)
        agreeing += fabs(log(speeds->ratios.items[i] / speeds->ratio)) <
                    fmin(AGREEMENT * fabs(log(speeds->ratio)), log(MOST_DISAGREEMENT));
    return agreeing >= FEWEST_REFERENCES && agreeing >= AGREEING_REFERENCES * (double)speeds->ratios.count;
}

/* As a fixed wait is by a faster machine, or the one function that an optimisation left alone. */
static bool spares_a_call(const ScaledRuns *scaled)
{
    CostTable calls = {.runs = scaled->runs.count};
    for (size_t i = 0; i < scaled->runs.count; i++) {
        const Selection *selection = selection_of(&scaled->runs.items[i]);
        for (SampleId id = 0; id < selection->metric->samples.count; id++) {
            Assignment assignment = assignments_of(&scaled->runs.items[i].assignments, id);
            cost_table_add(&calls, id_pair(assignment.owner, assignment.call), i, selection->weights[id]);
        }
    }
    bool is_spared = false;
    for (size_t number = 0; number < calls.keys.keys.count; number++) {
        double base = scaled_runs_mean(scaled, cost_table_row(&calls, number), SIDE_BASE);
        double head = scaled_runs_mean(scaled, cost_table_row(&calls, number), SIDE_HEAD);
        is_spared |= base >= SPARED_SHARE * scaled->base_total * fmin(1, scaled->drift) &&
                     head < base * SPARED_FACTOR && base < head * SPARED_FACTOR;
    }
    cost_table_release(&calls);
    return is_spared;
}

/* The head's requests per run over the base's; 0 unless markers counted them in every run. */
static double work_ratio(const ScaledRuns *scaled)
{
    double requests[SIDE_COUNT] = {0};
    for (size_t i = 0; i < scaled->runs.count; i++) {
        const ScaledRun *run = &scaled->runs.items[i];
        if (run->traced.totals.requests == 0)
            return 0;
        requests[run->side] += (double)run->traced.totals.requests / (double)scaled->counts[run->side];
    }
    return requests[SIDE_HEAD] / requests[SIDE_BASE];
}

static bool is_beyond_machines(double drift)
{
    return fmax(drift, 1 / drift) > MOST_MACHINE_DRIFT;
}

/* Sides in different units may still have been sampled at one rate.
 * `ratio` is of their speeds, each in its own unit. */
static double uncertain_drift_across_units(const ScaledRuns *scaled, double ratio)
{
    const Selection *base = &scaled->wholes[SIDE_BASE].study->view.selection,
                    *head = &scaled->wholes[SIDE_HEAD].study->view.selection;
    if (base->samples == 0 || head->samples == 0 || base->analyzed == 0 || head->analyzed == 0)
        return 1;
    double drift = ratio * (head->samples / head->analyzed) / (base->samples / base->analyzed);
    return is_beyond_machines(drift) ? 1 : drift;
}

/* Speed that differs as much within a side as between the sides is the machine's. What does not follow it, as a fixed
 * wait does not, then spreads between the runs, and that is tested for. */
static bool speeds_overlap(const ScaledRuns *scaled)
{
    double lowest[SIDE_COUNT] = {INFINITY, INFINITY}, highest[SIDE_COUNT] = {0};
    for (const ScaledRun *run = scaled->runs.items; run < scaled->runs.items + scaled->runs.count; run++) {
        lowest[run->side] = fmin(lowest[run->side], run->speed);
        highest[run->side] = fmax(highest[run->side], run->speed);
    }
    return lowest[SIDE_BASE] < highest[SIDE_HEAD] && lowest[SIDE_HEAD] < highest[SIDE_BASE];
}

static double uncertain_drift_of(const ScaledRuns *scaled, const Speeds *speeds)
{
    if (scaled->absolute || speeds_overlap(scaled))
        return 1;
    if (work_ratio(scaled) > 0)
        return scaled->drift / work_ratio(scaled);
    return is_beyond_machines(scaled->drift) && references_agree(speeds) && !spares_a_call(scaled) ? 1 : scaled->drift;
}

/* The references' quartiles are further apart than two machines are. On a very busy machine, 2 of 132 pairs of one
 * program were both this uneven and this much slower. */
static bool is_uneven(const Speeds *speeds)
{
    Series ratios = {speeds->ratios.items, speeds->ratios.count};
    return statistics_quantile(ratios, 0.75) > MOST_MACHINE_DRIFT * statistics_quantile(ratios, 0.25);
}

/* The variance of the square root of a share. Where totals are compared as recorded, a sample of a run that finished
 * sooner stands for no more than one of a longer run does, though there are fewer of them. */
static double sampling_variance(const ScaledRuns *scaled, const ScaledRun *run)
{
    const Selection *selection = selection_of(run);
    if (selection->metric->type.counts == COUNTS_UNKNOWN)
        return 0;
    return (scaled->total_is_steady ? selection->analyzed * run->factor : 1) *
           statistics_root_variance(selection->samples);
}

/* What a run's weights are divided by. */
static double speed_to_apply(const ScaledRuns *scaled, const ScaledRun *run, double estimate)
{
    if (scaled_runs_are_measured(scaled) && run->total > 0 && scaled->base_total > 0)
        return run->total / scaled->base_total * scaled->measured[SIDE_BASE] / scaled->measured[run->side];
    return scaled->absolute ? 1 : estimate;
}

void scaled_runs_calibrate(ScaledRuns *scaled)
{
    for (const ScaledRun *run = scaled->runs.items; run < scaled->runs.items + scaled->runs.count; run++)
        *(run->side == SIDE_BASE ? &scaled->base_total : &scaled->head_total) +=
            run->total / (double)scaled->counts[run->side];
    Speeds speeds;
    speeds_init(&speeds, scaled);
    for (size_t i = 0; i < scaled->runs.count; i++) {
        ScaledRun *run = &scaled->runs.items[i];
        run->speed = speed_to_apply(scaled, run, speeds.of_run[i]);
        run->factor = 1 / (run->speed * (scaled->base_total > 0 ? scaled->base_total : 1));
        scaled->sampling[run->side] += sampling_variance(scaled, run) / (double)scaled->counts[run->side];
    }
    for (FunctionKey key = 0; key < run_matrix_key_count(scaled->matrix) && scaled->base_total > 0; key++)
        scaled->first_party +=
            scaled_runs_mean(scaled, run_matrix_own(scaled->matrix, key), SIDE_BASE) / scaled->base_total;
    scaled->speed_is_known = speeds.ratios.count > 1;
    scaled->drift = scaled->same_scale ? speeds.ratio : 0;
    if (scaled_runs_are_measured(scaled))
        scaled->uncertain_drift = 1;
    else
        scaled->uncertain_drift = scaled->same_scale ? uncertain_drift_of(scaled, &speeds)
                                                     : uncertain_drift_across_units(scaled, speeds.ratio);
    scaled->slowed_unevenly = scaled->uncertain_drift > MOST_MACHINE_DRIFT && is_uneven(&speeds);
    speeds_release(&speeds);
}
