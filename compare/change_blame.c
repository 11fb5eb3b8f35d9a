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
    StackId heaviest;
} Search;

static void select_samples(Search *search)
{
    const Change *change = search->change;
    bool *under = change->kind == CHANGE_BENEATH ? assignments_stacks_under(search->assignments, change->owner) : NULL;
    bool *through = change->caller != NONE
                        ? stacks_through(search->view->selection.profile, search->assignments->keys, change->caller)
                        : NULL;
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
static FunctionId deepest_new_function(const Search *search)
{
    const Study *study = search->assignments->study;
    FunctionId found = NONE;
    StackId owner_site = assignments_at(search->assignments, search->heaviest).site;
    for (StackId site = attribution_of(&study->attributions, search->heaviest).site;
         site != NONE && site != owner_site && found == NONE;
         site = attribution_site_above(&study->attributions, site)) {
        FunctionId owner = attribution_owner(&study->attributions, site);
        if (search->functions[owner].total >= MOST_OF_A_RISE * search->weight &&
            !labels_behaviour(&study->labels, owner)->unresolved)
            found = owner;
    }
    return found;
}

static FunctionId function_with_key(const Search *search, FunctionKey wanted)
{
    const Attributions *attributions = search->view->attributions;
    for (StackId stack = search->heaviest; stack != NONE; stack = profile_caller(attributions->profile, stack)) {
        FunctionId owner = attribution_owner(attributions, stack);
        if (owner != NONE && search->assignments->keys[owner] == wanted)
            return owner;
    }
    for (FunctionId function = 0; function < attributions->profile->functions.count; function++)
        if (search->assignments->keys[function] == wanted)
            return function;
    return NONE;
}

static FunctionId find_costlier(const Search *search)
{
    const Change *change = search->change;
    bool calls_new_code = change->kind == CHANGE_IN_CALL && change->caller == NONE &&
                          assignments_at(search->assignments, search->heaviest).call_is_new;
    FunctionId function = calls_new_code ? deepest_new_function(search) : NONE;
    return function != NONE ? function : function_with_key(search, change->owner);
}

/* The function's cost, with all that it calls, if it brings enough of the rise to be blamed for an edit; or else 0. */
static double cost_if_suspect(const Search *search, FunctionId function)
{
    const Rise *rise = &search->change->rise;
    if (!(search->functions[function].total > EDITED_PART * search->weight * rise->size / rise->to))
        return 0;
    Rise its = scaled_runs_function_rise(search->scaled, search->assignments->keys[function], search->to);
    return its.size < EDITED_PART * rise->size || scaled_runs_is_everything(search->scaled, its.from) ? 0 : its.to;
}

/* The narrowest function that brings the rise and was more surely edited than `blamed`; or else `blamed`. */
static FunctionId prefer_edited(const Search *search, FunctionId blamed)
{
    const FunctionKey *keys = search->assignments->keys;
    FunctionId best = blamed;
    EditLevel best_level = blamed == NONE ? EDIT_NONE : search->scaled->edits[keys[blamed]].level;
    double best_cost = 0;
    for (FunctionId function = 0; function < search->view->selection.profile->functions.count; function++) {
        EditLevel level = search->scaled->edits[keys[function]].level;
        double cost = level == EDIT_NONE || level < best_level ? 0 : cost_if_suspect(search, function);
        if (cost == 0 || (level == best_level && cost >= best_cost))
            continue;
        best = function;
        best_level = level;
        best_cost = cost;
    }
    return best;
}

/* The nearest of the callers that bring the rise and whose lines most surely shifted; or NONE. */
static FunctionId find_shifted_caller(const Search *search, FunctionId callee, const Shift *shifts)
{
    const Attributions *attributions = search->view->attributions;
    FunctionId best = NONE;
    Shift best_shift = SHIFT_ABOVE;
    bool is_above = false;
    for (StackId site = attribution_of(attributions, search->heaviest).site; site != NONE;
         site = attribution_site_above(attributions, site)) {
        FunctionId owner = attribution_owner(attributions, site);
        Shift shift = shifts[search->assignments->keys[owner]];
        if (is_above && shift > best_shift && cost_if_suspect(search, owner) > 0) {
            best = owner;
            best_shift = shift;
        }
        is_above |= owner == callee;
    }
    return best;
}

/* A function that had no samples before, or that rose with all that it calls, may only be called more. With no sign of
 * an edit in it, and one in a caller, the caller is the likelier: on 64 real bugs that put four right, and none wrong.
 */
static FunctionId prefer_shifted(const Search *search, FunctionId costlier, const Shift *shifts)
{
    if (!shifts || costlier == NONE || search->change->is_counted)
        return costlier;
    FunctionKey key = search->assignments->keys[costlier];
    bool may_be_called_more = search->change->kind == CHANGE_BENEATH || !search->scaled->presence[key].on_both_sides;
    FunctionId caller =
        may_be_called_more && shifts[key] == SHIFT_NONE ? find_shifted_caller(search, costlier, shifts) : NONE;
    if (caller == NONE)
        return costlier;
    prose_add(finding_add_remark(search->finding, "Changed"),
              "probably this function, since line numbers shift in it or just after it.");
    return caller;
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

ChangeBlame change_blame(const ScaledRuns *scaled, const Change *change, SideId to, const Shift *shifts,
                         Finding *finding)
{
    const Study *study = scaled->wholes[to].study;
    Search search = {scaled, change, to, &scaled->wholes[to], &study->view, .finding = finding};
    select_samples(&search);
    weigh_functions(&search);
    search.heaviest = blame_heaviest_stack(search.view, finding->samples.items, finding->samples.count);
    FunctionId costlier = find_costlier(&search);
    FunctionId suspect =
        change->caller != NONE ? function_with_key(&search, change->caller) : prefer_shifted(&search, costlier, shifts);
    FunctionId blamed = prefer_edited(&search, suspect);
    blame_locate(finding, study, search.view, blamed, &finding->samples);
    if (finding->has_blame)
        remark_on_edit(&search, blamed == suspect ? blamed : costlier);
    if (!change->is_counted)
        remark_on_dependency(&search);
    memory_free(search.functions);
    return (ChangeBlame){search.weight, blamed == suspect ? costlier : blamed};
}
