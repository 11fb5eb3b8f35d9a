#include "compare/comparison_notes.h"

#include <math.h>

#include "compare/cost_tables.h"

/* A smaller difference in speed is not worth a sentence of its own. */
static const double NOTABLE_DRIFT = 1.1;
/* Totals that differ by this factor belong in the headline, which would otherwise seem to deny it. Processor time for
 * the same work was not seen to differ so much on one machine. */
static const double STRIKING_TOTALS = 1.5;
/* Time by the clock on the wall was, by up to 3.5 times on a busy one. */
static const double STRIKING_WALL_TOTALS = 4;
/* A smaller move is a few samples. */
static const double LEAST_MOVE = 0.01;
/* What fits in one sentence. */
enum { MOST_MOVERS = 3 };

static void tabulate(CostTables *tables, const ScaledRuns *scaled)
{
    Unreported everything;
    unreported_init(&everything, scaled);
    cost_tables_fill(tables, WANT_OWN, &everything, NONE);
    unreported_release(&everything);
}

void comparison_measure_power(Comparison *comparison, const ScaledRuns *scaled)
{
    CostTables tables = {0};
    tabulate(&tables, scaled);
    double *nothing = memory_zeroed(scaled->runs.count, sizeof *nothing);
    const double *costliest = nothing;
    for (uint32_t number = 0; number < tables.own.keys.keys.count; number++) {
        const double *row = cost_table_row(&tables.own, number);
        if (tables.own.keys.keys.items[number] != UNKNOWN_ROOT &&
            scaled_runs_mean(scaled, row, SIDE_BASE) > scaled_runs_mean(scaled, costliest, SIDE_BASE))
            costliest = row;
    }
    comparison->detectable = scaled_runs_detectable(scaled, costliest, true);
    if (scaled->absolute || scaled->speed_is_known)
        comparison->detectable_growth = scaled_runs_detectable(scaled, costliest, false);
    memory_free(nothing);
    cost_tables_release(&tables);
}

/* The largest total of a side's runs over the smallest, for the side where that is larger. */
static double spread_of_totals(const ScaledRuns *scaled)
{
    double spread = 1;
    for (const ScaledRun *a = scaled->runs.items; a < scaled->runs.items + scaled->runs.count; a++)
        for (const ScaledRun *b = scaled->runs.items; b < scaled->runs.items + scaled->runs.count; b++)
            if (a->side == b->side && b->total > 0)
                spread = fmax(spread, a->total / b->total);
    return spread;
}

/* Whether a change in the total by this factor could be put down to the code, if the work was the same. */
static bool can_trust_totals(const ScaledRuns *scaled, double factor)
{
    const View *view = &scaled->wholes[SIDE_BASE].study->view;
    size_t requests = scaled->runs.items[0].traced.totals.requests;
    for (size_t i = 1; i < scaled->runs.count; i++)
        if (scaled->runs.items[i].traced.totals.requests != requests)
            return false;
    if (scaled->counts[SIDE_BASE] > 1 && scaled->counts[SIDE_HEAD] > 1)
        return spread_of_totals(scaled) < sqrt(factor);
    if (view->kind == KIND_ALLOC)
        return true;
    return factor >= (view->is_cpu ? STRIKING_TOTALS : STRIKING_WALL_TOTALS);
}

void comparison_remark_on_totals(Comparison *comparison, const ScaledRuns *scaled)
{
    if (scaled->absolute || !scaled->same_scale || scaled_runs_are_measured(scaled))
        return;
    double ratio = scaled->head_total / scaled->base_total, factor = fmax(ratio, 1 / ratio);
    if (factor < STRIKING_TOTALS)
        return;
    prose_printf(&comparison->totals_remark, " The %s cost %.1f\xc3\x97 as much in all",
                 SIDE_NAMES[ratio > 1 ? SIDE_HEAD : SIDE_BASE], factor);
    prose_add(&comparison->totals_remark, can_trust_totals(scaled, factor)
                                              ? ": if both did the same work on one machine, add `--absolute`."
                                              : ", as it might on a busier machine or with more work.");
}

static void note_drift(Comparison *comparison, const ScaledRuns *scaled)
{
    if (scaled->absolute) {
        prose_add(
            notes_add(&comparison->notes),
            comparison->options.absolute
                ? "Costs are compared as recorded, so both sides must have done the same work on the same machine."
                : "A live heap does not depend on the machine's speed, so sizes are compared as recorded.");
        return;
    }
    if (!scaled->same_scale) {
        prose_add(notes_add(&comparison->notes), "The sides are in different units, so only shares are compared, and a "
                                                 "slowdown of everything alike would not show.");
        return;
    }
    double factor = fmax(scaled->drift, 1 / scaled->drift);
    if (factor <= NOTABLE_DRIFT && comparison->regressions.count > 0)
        return;
    Buffer *note = notes_add(&comparison->notes);
    if (factor > NOTABLE_DRIFT)
        prose_printf(note, "Most functions cost %.2g\xc3\x97 as much in the head, and costs are corrected for that. ",
                     scaled->drift);
    prose_add(note, "Everything changing alike cannot be told from another machine or a run of another length");
    if (can_trust_totals(scaled, fmax(factor, 1 + scaled->threshold)))
        prose_add(note, "; for the same work on the same machine, `--absolute` gates on it.");
    else if (scaled->wholes[SIDE_HEAD].study->view.kind == KIND_ALLOC)
        prose_add(note, ", and passes.");
    else
        prose_add(note, ", and passes; `flamelint compare` measures it.");
}

/* NONE if the head has no such function. */
static FunctionId in_head(const ScaledRuns *scaled, FunctionKey key)
{
    const Assignments *head = &scaled->wholes[SIDE_HEAD];
    for (FunctionId function = 0; function < head->study->profile->functions.count; function++)
        if (head->keys[function] == key)
            return function;
    return NONE;
}

static void describe_move(const ScaledRuns *scaled, const Change *change, Buffer *note)
{
    prose_printf(note, "`%s` went from %s to %s",
                 study_name(scaled->wholes[SIDE_HEAD].study, in_head(scaled, change->owner)).text,
                 quantity_percent(change->rise.from).text, quantity_percent(change->rise.to).text);
}

static int compare_moves(const void *left, const void *right)
{
    const Change *a = left, *b = right;
    return fabs(a->rise.size) != fabs(b->rise.size) ? compare_numbers(fabs(b->rise.size), fabs(a->rise.size))
                                                    : compare_numbers(a->owner, b->owner);
}

static void note_movers(Comparison *comparison, const ScaledRuns *scaled)
{
    CostTables tables = {0};
    tabulate(&tables, scaled);
    ChangeList moves = {0};
    for (uint32_t number = 0; number < tables.own.keys.keys.count; number++) {
        Change move = {.owner = (uint32_t)tables.own.keys.keys.items[number],
                       .rise = scaled_runs_rise(scaled, cost_table_row(&tables.own, number), SIDE_HEAD, 0)};
        if (!owner_is_root(move.owner) && fabs(move.rise.size) >= LEAST_MOVE)
            VECTOR_PUSH(&moves, move);
    }
    VECTOR_SORT(&moves, compare_moves);
    Buffer *note = moves.count > 0 ? notes_add(&comparison->notes) : NULL;
    for (size_t i = 0; i < moves.count && i < MOST_MOVERS; i++) {
        const Change *move = &moves.items[i];
        Mover mover = {location_of(scaled->wholes[SIDE_HEAD].study, in_head(scaled, move->owner), 0), move->rise.from,
                       move->rise.to};
        VECTOR_PUSH(&comparison->movers, mover);
        prose_printf(note, "%s`%s` from %s to %s", i == 0 ? "The biggest movers, as shares of the base: " : "; ",
                     mover.location.label.text, quantity_percent(mover.base).text, quantity_percent(mover.head).text);
    }
    if (note)
        prose_add(note, ".");
    VECTOR_RELEASE(&moves);
    cost_tables_release(&tables);
}

static void note_power(Comparison *comparison, const ScaledRuns *scaled, const Change *borderline)
{
    Buffer *note = notes_add(&comparison->notes);
    prose_printf(note, "Nine times in ten, a new call of %s of the base would have failed",
                 quantity_percent(comparison->detectable).text);
    if (comparison->detectable_growth > 0)
        prose_printf(note, ", and so would %s more in the costliest function",
                     quantity_percent(comparison->detectable_growth).text);
    prose_add(note, ". More runs a side see smaller rises.");
    if (borderline->rise.size == 0)
        return;
    note = notes_add(&comparison->notes);
    describe_move(scaled, borderline, note);
    prose_printf(note, ", which may be noise; %zu runs a side%s would settle it.",
                 scaled_runs_needed_for(scaled, borderline->rise),
                 scaled->uncertain_drift < 1 / NOTABLE_DRIFT ? ", of equal length on one machine," : "");
}

static void note_stalls(Comparison *comparison, const ScaledRuns *scaled)
{
    for (size_t i = 0; i < scaled->runs.count; i++) {
        const ScaledRun *run = &scaled->runs.items[i];
        if (run->stalled > 0)
            prose_printf(notes_add(&comparison->notes),
                         "%s of `%s` is left out: it was spent without a break on lines that are otherwise brief, as "
                         "when the machine stalls.",
                         quantity_percent(run->stalled / (run->stalled + run->total)).text,
                         shown(scaled->matrix->runs.items[i].name).text);
    }
}

void comparison_add_notes(Comparison *comparison, const ScaledRuns *scaled, const Changes *rises)
{
    if (comparison->regressions.count == 0 && comparison->improvements.count == 0)
        note_movers(comparison, scaled);
    for (size_t i = 0; i < rises->offset.count && i < MOST_MOVERS; i++) {
        Buffer *note = notes_add(&comparison->notes);
        describe_move(scaled, &rises->offset.items[i], note);
        prose_add(note, ", but as much was saved under the same caller.");
    }
    if (comparison->regressions.count == 0)
        note_power(comparison, scaled, &rises->borderline);
    note_stalls(comparison, scaled);
    note_drift(comparison, scaled);
}

void comparison_note_measured(Comparison *comparison)
{
    Buffer *reason = &comparison->why_inconclusive;
    if (reason->size > 0)
        prose_printf(notes_add(&comparison->notes), "The profiles cannot say where a change lies: %s.",
                     buffer_text(reason));
    else
        prose_add(notes_add(&comparison->notes), "Each side's profiles are scaled to its measured time.");
    buffer_truncate(reason, 0);
}
