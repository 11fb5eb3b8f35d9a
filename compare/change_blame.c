#include "compare/change_blame.h"

#include <inttypes.h>

#include "analysis/blame.h"

/* An edited function needs only this much of a rise: the edit is evidence too. */
static const double EDITED_PART = 0.5;

typedef struct {
    const ScaledRuns *scaled;
    const Change *change;
    SideId to;
    const Assignments *assignments;
    const View *view;
    Finding *finding;
    double weight;   /* of the finding's samples */
    Cost *functions; /* by FunctionId, within those samples */
} Search;

static void select_samples(Search *search)
{
    const Change *change = search->change;
    bool *under = change->kind == CHANGE_BENEATH ? assignments_stacks_under(search->assignments, change->owner) : NULL;
    bool *through = change->caller != NONE ? assignments_stacks_under(search->assignments, change->caller) : NULL;
    for (SampleId id = 0; change->owner != UNKNOWN_ROOT && id < view_sample_count(search->view); id++) {
        Assignment assignment = assignments_of(search->assignments, id);
        StackId stack = search->view->selection.metric->samples.items[id].stack;
        bool is_its = under ? stack != NONE && under[stack]
                            : assignment.owner == change->owner &&
                                  (change->kind != CHANGE_IN_CALL || assignment.call == change->call);
        if (selection_has(&search->view->selection, id) && is_its && (!through || through[stack])) {
            VECTOR_PUSH(&search->finding->samples, id);
            search->weight += search->view->selection.weights[id];
        }
    }
    memory_free(through);
    memory_free(under);
}

static void weigh_functions(Search *search)
{
    Selection part = search->view->selection;
    part.weights = memory_zeroed(view_sample_count(search->view), sizeof *part.weights);
    part.analyzed = 0;
    for (size_t i = 0; i < search->finding->samples.count; i++)
        part.weights[search->finding->samples.items[i]] =
            search->view->selection.weights[search->finding->samples.items[i]];
    Cost *stacks = selection_stack_costs(&part);
    search->functions = selection_function_costs(&part, stacks);
    memory_free(stacks);
    memory_free(part.weights);
}

/* The deepest function on the heaviest stack that only this side has, and that holds most of the samples; or NONE. */
static FunctionId deepest_new_function(const Search *search, StackId heaviest)
{
    const Study *study = search->assignments->study;
    FunctionId found = NONE;
    StackId owner_site = assignments_at(search->assignments, heaviest).site;
    for (StackId site = attribution_of(&study->attributions, heaviest).site;
         site != NONE && site != owner_site && found == NONE;
         site = attribution_site_above(&study->attributions, site)) {
        FunctionId owner = attribution_owner(&study->attributions, site);
        if (search->functions[owner].total >= MOST_OF_A_RISE * search->weight &&
            !labels_behaviour(&study->labels, owner)->unresolved)
            found = owner;
    }

    return found;
}

static FunctionId find_blame(const Search *search)
{
    const Change *change = search->change;
    const Attributions *attributions = search->view->attributions;
    StackId heaviest =
        blame_heaviest_stack(search->view, search->finding->samples.items, search->finding->samples.count);
    if (change->kind == CHANGE_IN_CALL && change->caller == NONE &&
        assignments_at(search->assignments, heaviest).call_is_new) {
        FunctionId function = deepest_new_function(search, heaviest);
        if (function != NONE)
            return function;
    }
    FunctionKey wanted = change->caller != NONE ? change->caller : change->owner;
    for (StackId stack = heaviest; stack != NONE; stack = profile_caller(attributions->profile, stack)) {
        FunctionId owner = attribution_owner(attributions, stack);
        if (owner != NONE && search->assignments->keys[owner] == wanted)
            return owner;
    }
    for (FunctionId function = 0; function < attributions->profile->functions.count; function++)
        if (search->assignments->keys[function] == wanted)
            return function;
    return NONE;
}

/* The narrowest function that brings the rise and was more surely edited than `blamed`; or else `blamed`. */
static FunctionId prefer_edited(const Search *search, FunctionId blamed)
{
    const FunctionKey *keys = search->assignments->keys;
    const Rise *rise = &search->change->rise;
    FunctionId best = blamed;
    EditLevel best_level = blamed == NONE ? EDIT_NONE : search->scaled->edits[keys[blamed]].level;
    double best_cost = 0, least_weight = EDITED_PART * search->weight * rise->size / rise->to;
    for (FunctionId function = 0; function < search->view->selection.profile->functions.count; function++) {
        EditLevel level = search->scaled->edits[keys[function]].level;
        if (level == EDIT_NONE || level < best_level || !(search->functions[function].total > least_weight))
            continue;
        Rise its = scaled_runs_function_rise(search->scaled, keys[function], search->to);
        if (its.size < EDITED_PART * rise->size || scaled_runs_is_everything(search->scaled, its.from) ||
            (level == best_level && its.to >= best_cost))
            continue;
        best = function;
        best_level = level;
        best_cost = its.to;
    }
    return best;
}

static void remark_on_edit(const Search *search, FunctionId costlier)
{
    Finding *finding = search->finding;
    Edit edit = search->scaled->edits[search->assignments->keys[finding->blame.function]];
    if (edit.level != EDIT_NONE)
        finding_add_text(finding, "changed",
                         slice_of(edit.level == EDIT_LINES   ? "lines"
                                  : edit.level == EDIT_NAMED ? "call"
                                                             : "file"));
    if (edit.line > 0 && search->to == SIDE_HEAD && costlier != finding->blame.function)
        finding->blame.line = edit.line;
    else if (edit.line > 0 && search->to == SIDE_HEAD)
        prose_printf(finding_add_remark(finding, "Changed"), "line %" PRIu32 ".", edit.line);
    if (costlier != NONE && costlier != finding->blame.function)
        prose_printf(finding_add_remark(finding, "Changed"), "this function; the cost shows in `%s`.",
                     study_name(search->assignments->study, costlier).text);
}

/* Names the deepest function of a dependency that holds most of the rise. */
static void remark_on_dependency(const Search *search)
{
    Finding *finding = search->finding;
    const Labels *labels = &search->assignments->study->labels;
    for (size_t i = finding->path.count; i-- > 0 && !finding->path.items[i].first_party;) {
        const Location *step = &finding->path.items[i];
        if (labels->functions[step->function].origin != ORIGIN_DEPENDENCY || step->package.size == 0)
            continue;
        Rise rise = scaled_runs_function_rise(search->scaled, search->assignments->keys[step->function], search->to);
        if (rise.size < MOST_OF_A_RISE * search->change->rise.size)
            continue;
        prose_printf(finding_add_remark(finding, "Dependency"), "most of the change is in `%s`, under `%s`.",
                     shown(step->package).text, step->label.text);
        finding_add_text(finding, "package", step->package);
        return;
    }
}

double change_blame(const ScaledRuns *scaled, const Change *change, SideId to, Finding *finding)
{
    const Study *study = scaled->wholes[to].study;
    Search search = {scaled, change, to, &scaled->wholes[to], &study->view, .finding = finding};
    select_samples(&search);
    weigh_functions(&search);
    FunctionId costlier = find_blame(&search);
    blame_locate(finding, study, search.view, prefer_edited(&search, costlier), &finding->samples);
    if (finding->has_blame)
        remark_on_edit(&search, costlier);
    if (!change->is_counted)
        remark_on_dependency(&search);
    memory_free(search.functions);
    return search.weight;
}
