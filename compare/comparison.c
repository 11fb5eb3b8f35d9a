#include "compare/comparison.h"

#include <math.h>

#include "compare/change_findings.h"
#include "compare/comparison_notes.h"
#include "compare/fault_changes.h"
#include "model/merge.h"

/* A comparison that could miss a new call of this size, and of the threshold's, has not shown that nothing changed. */
static const double MOST_UNDETECTED = 0.25;
/* Sides with less than this of their cost on stacks that share a function are of different programs. */
static const double LEAST_FAMILIAR = 0.5;

const char *const SIDE_NAMES[SIDE_COUNT] = {"base", "head"};

const char *change_verdict_name(ChangeVerdict verdict)
{
    static const char *const NAMES[] = {"unchanged", "regressed", "improved", "inconclusive"};
    return NAMES[verdict];
}

static const char *file_of(const Study *study)
{
    return profile_string(study->profile, study->profile->runs.items[0].file).data;
}

/* A count may be of anything: samples, cycles, objects. */
static bool on_same_scale(const Selection *a, const Selection *b)
{
    bool by_name = selection_unit(a) == UNIT_COUNT || a->metric->type.kind == KIND_OTHER;
    return selection_unit(a) == selection_unit(b) &&
           (!by_name || strcmp(selection_metric_name(a), selection_metric_name(b)) == 0);
}

/* Shares of time can be compared whatever counted it. Bytes and objects cannot. */
static bool measure_alike(const View *a, const View *b)
{
    if (!metric_kind_is_time(a->kind) || !metric_kind_is_time(b->kind))
        return a->kind == b->kind && on_same_scale(&a->selection, &b->selection);
    return a->kind == b->kind || a->selection.metric->type.kind_guessed || b->selection.metric->type.kind_guessed;
}

static bool refuse_pair(const Study *a, const Study *b, const char *advice, Error *error)
{
    return FAIL(error, "%s measures %s (%s, %s) but %s measures %s (%s, %s); %s", file_of(a),
                metric_kind_phrase(a->view.kind), selection_metric_name(&a->view.selection),
                unit_name(selection_unit(&a->view.selection)), file_of(b), metric_kind_phrase(b->view.kind),
                selection_metric_name(&b->view.selection), unit_name(selection_unit(&b->view.selection)), advice);
}

static bool check_runs(const StudyList runs[SIDE_COUNT], bool absolute, Error *error)
{
    const Study *base = runs[SIDE_BASE].items[0];
    for (SideId side = 0; side < SIDE_COUNT; side++) {
        const Study *first = runs[side].items[0];
        for (size_t i = 0; i < runs[side].count; i++) {
            const Study *run = runs[side].items[i];
            if (!measure_alike(&base->view, &run->view))
                return refuse_pair(base, run, "compare like with like, or choose with --metric or --kind", error);
            if (!profile_can_merge(first->profile, run->profile))
                return refuse_pair(first, run, "record all runs of one side in the same way", error);
            if (absolute && !on_same_scale(&base->view.selection, &run->view.selection))
                return refuse_pair(base, run, "only their shares can be compared, so leave out --absolute", error);
            for (SampleId id = 0; id < view_sample_count(&run->view); id++)
                if (run->view.selection.weights[id] < 0)
                    return FAIL(
                        error,
                        "%s: it has negative values, so it is already a difference; give the two recordings themselves",
                        file_of(run));
        }
    }
    return true;
}

static bool prepare_side(Comparison *comparison, SideId id, Rulebook *book, Error *error)
{
    Side *side = &comparison->sides[id];
    Study *first = side->runs.items[0];
    if (side->runs.count > 1) {
        const Metric *metric = &first->profile->metrics.items[first->profile->default_metric];
        profile_init(&side->merged);
        profile_add_metric(&side->merged, profile_string(first->profile, metric->name), metric->type);
        for (size_t i = 0; i < side->runs.count; i++)
            profile_merge(&side->merged, side->runs.items[i]->profile);
    }
    side->whole = side->runs.count > 1 ? study_new(&side->merged, book, &first->options, error) : first;
    if (!side->whole)
        return false;
    for (size_t i = 0; i < side->runs.count; i++)
        run_matrix_add(&comparison->matrix, side->runs.items[i], (RunLabels){.group = id});
    side->keys = run_matrix_add_merge(&comparison->matrix, side->whole);
    VECTOR_PUSH(&side->wholes, side->whole);
    diagnosis_init(&side->diagnosis, &side->wholes, &comparison->options.diagnosis);
    return true;
}

static double familiar_share(const Assignments *assignments)
{
    const Selection *selection = &assignments->study->view.selection;
    double weight = 0;
    for (SampleId id = 0; id < selection->metric->samples.count; id++)
        weight += assignments_of(assignments, id).is_familiar ? selection->weights[id] : 0;
    return selection_share(selection, weight);
}

static bool note_lost_input(Comparison *comparison)
{
    for (size_t i = 0; i < comparison->matrix.runs.count; i++) {
        const MatrixRun *run = &comparison->matrix.runs.items[i];
        if (!run->is_incomplete)
            continue;
        prose_printf(&comparison->why_inconclusive,
                     "the %s was cut short, or a run of it was lost (`%s`); record or copy it again",
                     SIDE_NAMES[run->labels.group], shown(run->name).text);
        return true;
    }
    return false;
}

static bool note_unusable_stacks(const Side *side, const char *name, Buffer *reason)
{
    for (size_t i = 0; i < side->diagnosis.findings.count; i++) {
        const Finding *finding = &side->diagnosis.findings.items[i];
        if (finding->class == CLASS_UNDERMINES && strcmp(finding->analyzer, "symbolization") == 0) {
            prose_printf(reason, "the %s's stacks are unusable (%s); run `flamelint` on it for the cure", name,
                         finding->title);
            return true;
        }
    }
    return false;
}

/* For the same work, few samples on only one side mean that it was quick. */
static bool is_too_small(const Comparison *comparison, SideId id, bool same_work)
{
    const Side *side = &comparison->sides[id];
    for (size_t i = 0; i < side->runs.count; i++)
        if (side->runs.items[i]->view.selection.analyzed == 0)
            return true;
    return view_has_few_samples(&side->whole->view) &&
           (!same_work || view_has_few_samples(&comparison->sides[other_side(id)].whole->view));
}

/* Says why the samples cannot settle it, if they cannot. */
static bool note_unusable_samples(Comparison *comparison, const ScaledRuns *scaled)
{
    for (SideId id = 0; id < SIDE_COUNT; id++)
        if (note_unusable_stacks(&comparison->sides[id], SIDE_NAMES[id], &comparison->why_inconclusive))
            return true;
    if (!is_too_small(comparison, SIDE_BASE, true) && !is_too_small(comparison, SIDE_HEAD, true))
        comparison_remark_on_totals(comparison, scaled);
    for (SideId id = 0; id < SIDE_COUNT; id++) {
        if (is_too_small(comparison, id, scaled->total_is_steady)) {
            prose_printf(&comparison->why_inconclusive, "the %s has too few samples of work; record for longer",
                         SIDE_NAMES[id]);
            return true;
        }
    }
    if (fmax(familiar_share(&scaled->wholes[SIDE_BASE]), familiar_share(&scaled->wholes[SIDE_HEAD])) < LEAST_FAMILIAR) {
        buffer_truncate(&comparison->totals_remark, 0);
        prose_add(
            &comparison->why_inconclusive,
            "the sides have few functions in common; check that they are of one program, recorded with one profiler");
    }
    return comparison->why_inconclusive.size > 0;
}

/* Finding nothing means little if a large regression could have gone unseen. */
static void note_blind_spots(Comparison *comparison, const ScaledRuns *scaled)
{
    Buffer *reason = &comparison->why_inconclusive;
    double most = fmax(MOST_UNDETECTED, 2 * scaled->threshold), stalled = 0;
    for (const ScaledRun *run = scaled->runs.items; run < scaled->runs.items + scaled->runs.count; run++)
        stalled += run->side == SIDE_HEAD ? run->stalled * run->factor / (double)scaled->counts[SIDE_HEAD] : 0;
    if (comparison->detectable > most)
        prose_printf(reason,
                     "a new call under %s might not have shown; record both sides for equally long, and for longer",
                     quantity_percent(comparison->detectable).text);
    else if (stalled > most)
        prose_add(reason, "the head spent long on one line without a break, which may be the machine stalling; a "
                          "second run would tell");
    else if (!scaled->speed_is_known && comparison->totals_remark.size > 0)
        prose_add(reason, "one function has nearly all of the cost, so its change cannot be told from the machine's");
}

static void find_changes(Comparison *comparison, const ScaledRuns *scaled)
{
    comparison_measure_power(comparison, scaled);
    if (note_lost_input(comparison))
        return;
    bool trust_samples = !note_unusable_samples(comparison, scaled) && !comparison->options.measured.is_unseen;
    Changes falls, rises;
    changes_init(&falls, scaled, SIDE_BASE, trust_samples);
    changes_init(&rises, scaled, SIDE_HEAD, trust_samples);
    change_findings_add(comparison, scaled, &falls, &comparison->improvements);
    change_findings_add(comparison, scaled, &rises, &comparison->regressions);

    if (scaled_runs_are_measured(scaled)) {
        comparison_note_measured(comparison);
    } else if (trust_samples) {
        comparison_add_notes(comparison, scaled, &rises);
        if (scaled->slowed_unevenly && scaled->head_total > scaled->base_total)
            prose_add(&comparison->why_inconclusive,
                      "most functions cost far more in the head, some much more than "
                      "others, and that may be the code or a busy machine; record both sides again");
        else if (falls.significant.count == 0)
            note_blind_spots(comparison, scaled);
    }
    changes_release(&rises);
    changes_release(&falls);
}

/* A closure's lines are those of the function that made it. */
static void note_edits(const Comparison *comparison, ScaledRuns *scaled)
{
    const Side *head = &comparison->sides[SIDE_HEAD];
    const Profile *profile = head->whole->profile;
    Edit *edits = changed_code_edits(comparison->options.changed, head->whole);
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
        FunctionId owner = owner_at_end(head->whole, stack);
        Edit edit = edits[profile_function_at(profile, stack)];
        if (owner != NONE && edit.level > scaled->edits[head->keys[owner]].level)
            scaled->edits[head->keys[owner]] = edit;
    }
    memory_free(edits);
}

bool comparison_init(Comparison *comparison, const StudyList runs[SIDE_COUNT], Rulebook *book,
                     const ComparisonOptions *options, Error *error)
{
    *comparison = (Comparison){.sides = {{.runs = runs[SIDE_BASE]}, {.runs = runs[SIDE_HEAD]}}, .options = *options};
    if (!check_runs(runs, options->absolute, error) || !prepare_side(comparison, SIDE_BASE, book, error) ||
        !prepare_side(comparison, SIDE_HEAD, book, error))
        return false;
    run_matrix_settle(&comparison->matrix);
    Study *wholes[SIDE_COUNT] = {comparison->sides[SIDE_BASE].whole, comparison->sides[SIDE_HEAD].whole};
    ScaledRuns scaled;
    scaled_runs_init(&scaled, &comparison->matrix);
    for (SideId id = 0; id < SIDE_COUNT; id++) {
        run_matrix_keys_of(&comparison->matrix, wholes[id], comparison->sides[id].keys);
        assignments_init(&scaled.wholes[id], wholes[id], comparison->sides[id].keys, scaled.presence);
    }
    scaled.threshold = options->threshold;
    scaled.absolute = options->absolute || wholes[SIDE_BASE]->view.kind == KIND_HEAP;
    scaled.total_is_steady = options->absolute;
    scaled.same_scale = on_same_scale(&wholes[SIDE_BASE]->view.selection, &wholes[SIDE_HEAD]->view.selection);
    scaled.measured_differ = options->measured.differ;
    for (SideId id = 0; id < SIDE_COUNT; id++)
        scaled.measured[id] = options->measured.totals_ns[id];
    if (options->changed)
        note_edits(comparison, &scaled);
    scaled_runs_calibrate(&scaled);
    comparison->drift = scaled.drift;
    for (size_t i = 0; i < scaled.runs.count; i++)
        VECTOR_PUSH(&comparison->sides[scaled.runs.items[i].side].factors, scaled.runs.items[i].factor);
    find_changes(comparison, &scaled);
    fault_changes_list(comparison, &scaled);
    scaled_runs_release(&scaled);
    comparison_conclude(comparison);
    return true;
}

void comparison_release(Comparison *comparison)
{
    findings_release(&comparison->regressions);
    findings_release(&comparison->improvements);
    for (SideId id = 0; id < SIDE_COUNT; id++) {
        Side *side = &comparison->sides[id];
        diagnosis_release(&side->diagnosis);
        if (side->whole && side->runs.count > 1)
            study_free(side->whole);
        profile_release(&side->merged);
        VECTOR_RELEASE(&side->wholes);
        VECTOR_RELEASE(&side->factors);
        memory_free(side->keys);
    }
    notes_release(&comparison->notes);
    VECTOR_RELEASE(&comparison->gone);
    VECTOR_RELEASE(&comparison->movers);
    buffer_release(&comparison->totals_remark);
    buffer_release(&comparison->summary);
    buffer_release(&comparison->why_inconclusive);
    VECTOR_RELEASE(&comparison->arrived);
    run_matrix_release(&comparison->matrix);
}

/* "Regressed. N+1 query in `Cart#total`: +39% of wall time, and 1 more regression." */
static void summarise_changes(Comparison *comparison, const Findings *changes)
{
    const Finding *first = &changes->items[0];
    Buffer *summary = &comparison->summary;
    bool is_worse = changes == &comparison->regressions;
    prose_printf(summary, "%s. %s", is_worse ? "Regressed" : "Improved", first->title);
    if (first->has_blame)
        prose_printf(summary, " in `%s`", first->blame.label.text);
    if (is_worse ? first->cost.share > 0 : first->cost.share < 0)
        prose_printf(summary, ": %s%s of %s", is_worse ? "+" : "-", quantity_percent(fabs(first->cost.share)).text,
                     metric_kind_phrase(comparison->sides[SIDE_BASE].whole->view.kind));
    if (changes->count > 1)
        prose_printf(
            summary, ", and %s",
            quantity_counted((double)changes->count - 1, is_worse ? "more regression" : "more improvement").text);
}

static void summarise_power(Comparison *comparison)
{
    prose_printf(&comparison->summary, "; a new call of %s would have shown",
                 quantity_percent(comparison->detectable).text);
    if (comparison->detectable_growth > 0)
        prose_printf(&comparison->summary, ", or %s more of the same work",
                     quantity_percent(comparison->detectable_growth).text);
    else
        prose_add(&comparison->summary, ", but more of the same work would not");
}

void comparison_conclude(Comparison *comparison)
{
    Buffer *summary = &comparison->summary;
    buffer_truncate(summary, 0);
    if (comparison->regressions.count > 0) {
        comparison->verdict = CHANGE_REGRESSED;
        summarise_changes(comparison, &comparison->regressions);
    } else if (comparison->why_inconclusive.size > 0) {
        comparison->verdict = CHANGE_INCONCLUSIVE;
        prose_add(summary, "Inconclusive: ");
        buffer_add(summary, buffer_slice(&comparison->why_inconclusive));
    } else if (comparison->improvements.count > 0) {
        comparison->verdict = CHANGE_IMPROVED;
        summarise_changes(comparison, &comparison->improvements);
    } else {
        comparison->verdict = CHANGE_UNCHANGED;
        prose_printf(summary, "Unchanged: no %sregression", comparison->accepted > 0 ? "unaccepted " : "");
        if (comparison->options.measured.totals_ns[SIDE_BASE] == 0)
            summarise_power(comparison);
    }
    prose_add(summary, ".");
    if (comparison->verdict == CHANGE_UNCHANGED || comparison->verdict == CHANGE_INCONCLUSIVE)
        buffer_add(summary, buffer_slice(&comparison->totals_remark));
}
