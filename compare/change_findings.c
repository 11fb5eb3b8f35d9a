#include "compare/change_findings.h"

#include <math.h>

#include "analysis/chain.h"
#include "analysis/finding_id.h"
#include "compare/change_blame.h"
#include "compare/new_caller.h"

/* A rule explains a rise when its frames hold this much of it. */
static const double RELEVANT_WASTE = 0.5;
/* Standard errors, far past what heavy-tailed noise was seen to reach. */
static const double OVERWHELMING_Z = 6;
/* Standard errors, where the total is known to have changed and only the place is in question. */
static const double LIKELY_Z = 2;
/* Each finding walks the whole profile. With `--absolute` and a low threshold, thousands of owners may have risen. */
enum { MOST_FINDINGS = 50 };

typedef struct {
    const ScaledRuns *scaled;
    const Change *change;
    const Side *side; /* where the cost is higher */
    const Assignments *assignments;
    const View *view;
    bool is_regression;
    Finding finding;
    ChangeBlame blame;
} Draft;

static bool is_of_new_function(const Draft *draft)
{
    FunctionId subject = draft->blame.subject;
    return subject != NONE && !draft->scaled->presence[draft->assignments->keys[subject]].on_both_sides;
}

static bool blames_caller(const Draft *draft)
{
    FunctionId subject = draft->blame.subject;
    return draft->finding.has_blame && subject != NONE && subject != draft->finding.blame.function &&
           !draft->change->is_counted;
}

/* A function that only one side has is described by its own cost, unless it took the place of another. */
static Rise rise_to_report(const Draft *draft)
{
    Rise rise = draft->change->rise;
    double cost = draft->change->call_cost;
    if (!is_of_new_function(draft) || cost == 0)
        return rise;
    rise.to = cost;
    rise.from = rise.size >= MOST_OF_A_RISE * cost ? 0 : cost - rise.size;
    return rise;
}

static void set_cost(Draft *draft, const View *base)
{
    Rise rise = rise_to_report(draft);
    double before = draft->is_regression ? rise.from : rise.to, after = draft->is_regression ? rise.to : rise.from;
    bool is_measured = scaled_runs_are_measured(draft->scaled);
    double total = is_measured ? draft->scaled->measured[SIDE_BASE] : draft->scaled->base_total;
    draft->finding.cost = (FindingCost){.metric = selection_metric_name(&base->selection),
                                        .unit = is_measured ? UNIT_NANOSECONDS : selection_unit(&base->selection),
                                        .value = (after - before) * total,
                                        .share = after - before,
                                        .margin = rise.plain_z > 0 ? 2 * rise.size / rise.plain_z : 0,
                                        .is_change = true,
                                        .base = before * total,
                                        .head = after * total};
}

/* "runs one query 170 times a request, up from 1" */
static void describe_count(Draft *draft)
{
    const CountRise *count = &draft->change->count;
    Finding *finding = &draft->finding;
    double base = draft->is_regression ? count->from : count->to, head = draft->is_regression ? count->to : count->from;
    double all_base = draft->is_regression ? count->all_from : count->all_to;
    double all_head = draft->is_regression ? count->all_to : count->all_from;
    const char *period = count->per_request ? "request" : "run";
    if (head == 0)
        prose_printf(&finding->message, " no longer makes one %s %s a %s.", call_noun(count->kind),
                     quantity_counted(base, "time").text, period);
    else
        prose_printf(&finding->message, " makes one %s %s a %s, %s from %s.", call_noun(count->kind),
                     quantity_counted(head, "time").text, period, draft->is_regression ? "up" : "down",
                     quantity_of(round(base), UNIT_COUNT).text);
    prose_printf(finding_add_remark(finding, "In all"), "%s %s a %s became %s.",
                 quantity_of(round(all_base), UNIT_COUNT).text,
                 round(all_base) == 1 ? call_noun(count->kind) : call_nouns(count->kind), period,
                 quantity_of(round(all_head), UNIT_COUNT).text);
    finding_add_number(finding, "count", head);
    finding_add_number(finding, "base_count", base);
    finding_add_text(finding, "calls", slice_of(ROLE_NAMES[count->kind]));
    if (count->shape.size == 0)
        return;
    finding_add_text(finding, "query", buffer_slice(&count->shape));
    prose_printf(finding_add_remark(finding, count->kind == ROLE_CACHE ? "Key" : "Query"), "`%s`",
                 shown(buffer_slice(&count->shape)).text);
}

static void describe_subject(Draft *draft)
{
    Finding *finding = &draft->finding;
    if (finding->has_blame)
        location_describe(&finding->blame, &finding->message);
    else if (draft->change->kind == CHANGE_IN_TOTAL)
        prose_add(&finding->message, "The profile as a whole");
    else if (finding->path.count > 0)
        prose_printf(&finding->message, "Code under `%s`, with none of yours above it,",
                     finding->path.items[0].label.text);
    else
        prose_add(&finding->message, "Code that no sample shows");
}

/* "`Cart#total` (`cart.rb:12`) went from 40 ms to 739 ms: +39% of the base's wall time." */
static void describe(Draft *draft)
{
    Finding *finding = &draft->finding;
    const FindingCost *cost = &finding->cost;
    describe_subject(draft);
    if (draft->change->is_counted)
        describe_count(draft);
    if (!draft->change->is_sampled && (draft->change->rise.size <= 0 || draft->change->rise.to == 0))
        return;
    if (blames_caller(draft))
        prose_printf(&finding->message, " now spends far %s in `%s`, which", draft->is_regression ? "more" : "less",
                     study_name(draft->side->whole, draft->blame.subject).text);
    bool is_samples =
        cost->unit == UNIT_COUNT && (strcmp(cost->metric, "samples") == 0 || metric_kind_is_time(draft->view->kind));
    prose_printf(&finding->message, "%s went from %s to %s%s: %s%s of the base's %s.",
                 draft->change->is_counted               ? " Its cost"
                 : draft->change->kind == CHANGE_BENEATH ? ", with all that it calls,"
                                                         : "",
                 quantity_of(cost->unit == UNIT_COUNT ? round(cost->base) : cost->base, cost->unit).text,
                 quantity_of(cost->unit == UNIT_COUNT ? round(cost->head) : cost->head, cost->unit).text,
                 is_samples ? " samples" : "", cost->share < 0 ? "-" : "+", quantity_percent(fabs(cost->share)).text,
                 draft->view->kind == KIND_OTHER ? "total" : metric_kind_phrase(draft->view->kind));
}

/* The fault that the ordinary diagnosis of the same side finds in the function whose cost rose. */
static const Finding *find_cause(const Draft *draft)
{
    const Findings *findings = &draft->side->diagnosis.findings;
    const FunctionKey *keys = draft->assignments->keys;
    FunctionId function = blames_caller(draft) ? draft->blame.subject : draft->finding.blame.function;
    for (size_t i = 0; draft->finding.has_blame && i < findings->count; i++) {
        const Finding *cause = &findings->items[i];
        if (cause->class == CLASS_FAULT && cause->has_blame && keys[cause->blame.function] == keys[function])
            return cause;
    }
    return NULL;
}

static bool advise_from_rules(Draft *draft)
{
    Finding *finding = &draft->finding;
    SampleSet samples = {finding->samples, draft->blame.weight};
    for (WasteKind kind = 0; kind < WASTE_KIND_COUNT; kind++) {
        double cost;
        const Waste *waste = sample_set_main_waste(&samples, draft->view, kind, &cost);
        /* That a query is a comb, or wide, takes evidence that the diagnosis did not find. */
        if (!waste || kind == WASTE_WIDE || cost < RELEVANT_WASTE * draft->blame.weight)
            continue;
        finding->strategy = waste->strategy;
        prose_add(&finding->advice, waste->advice);
        finding_add_text(finding, "rule", slice_of(waste->rule_id));
        return true;
    }
    return false;
}

static const char *general_advice(const Draft *draft)
{
    if (draft->change->is_counted)
        return "Fetch everything in one batched call before the loop; restore a preload if the change dropped one.";
    if (blames_caller(draft))
        return "If the calls are needed, make fewer: once outside the loop, or only for what has changed.";
    if (draft->change->kind == CHANGE_BENEATH)
        return "No one callee explains it: check whether the change runs this more often, or on more data.";
    if (draft->change->kind == CHANGE_IN_TOTAL)
        return "No one function explains it: check build flags, dependencies, the runtime's version and the machine.";
    if (!draft->finding.has_blame)
        return "Look for what now feeds it, such as more allocation, or an upgraded dependency.";
    return "See what the change does on this path. If the new work is needed, do it once, on less data, or later.";
}

static void explain_regression(Draft *draft)
{
    Finding *finding = &draft->finding;
    const Change *change = draft->change;
    const Finding *cause = find_cause(draft);
    finding->title = is_of_new_function(draft) || change->rise.from == 0 ? "New work" : "Higher cost";
    finding->strategy = STRATEGY_DO_IT_CHEAPER;
    if (change->is_counted && !(cause && strcmp(cause->analyzer, "comb") == 0)) {
        finding->title = change->count.kind == ROLE_SQL ? "N+1 query" : "More calls";
        finding_add_text(finding, "kind", slice_of("comb"));
        prose_add(&finding->advice, general_advice(draft));
    } else if (cause && change->kind != CHANGE_BENEATH && !blames_caller(draft)) {
        finding->title = cause->title;
        finding->strategy = cause->strategy;
        finding_add_text(finding, "kind", slice_of(cause->analyzer));
        buffer_add(&finding->advice, buffer_slice(&cause->advice));
    } else if (change->kind == CHANGE_BENEATH || !advise_from_rules(draft)) {
        prose_add(&finding->advice, general_advice(draft));
    }
}

/* Whether a fix did as much as the finding promised. */
static void explain_improvement(Draft *draft)
{
    Finding *finding = &draft->finding;
    const Finding *cause = find_cause(draft);
    finding->class = CLASS_ADVICE;
    finding->title = draft->change->is_counted ? "Fewer calls" : "Lower cost";
    if (!cause || cause->measure.metric != draft->view->selection.measure.metric || finding->cost.share >= 0)
        return;
    finding_add_text(finding, "kind", slice_of(cause->analyzer));
    finding_add_number(finding, "predicted_share", cause->cost.share);
    prose_printf(finding_add_remark(finding, "Predicted"), "%s (`%s`) could save up to %s; the change saved %s.",
                 cause->title, buffer_text(&cause->id), quantity_percent(cause->cost.share).text,
                 quantity_percent(-finding->cost.share).text);
}

static void assess(Draft *draft)
{
    const Change *change = draft->change;
    bool is_repeated = draft->scaled->counts[SIDE_BASE] > 1 && draft->scaled->counts[SIDE_HEAD] > 1;
    bool is_sure = change->is_counted || is_repeated || change->rise.z >= OVERWHELMING_Z;
    draft->finding.confidence = is_sure ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    draft->finding.basis = change->is_counted ? "markers counted the calls"
                           : is_repeated      ? "several runs a side"
                           : is_sure          ? "far beyond the noise between runs"
                                              : "beyond the usual noise between runs";
    if (!change->is_counted && !rise_is_significant(draft->scaled, change->rise)) {
        bool is_placed = change->kind == CHANGE_IN_TOTAL || change->rise.z >= LIKELY_Z;
        draft->finding.confidence = is_placed ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW;
        draft->finding.basis = "the total was measured, and this is its likeliest place";
    }
    if (change->is_sampled)
        finding_add_number(&draft->finding, "z", round(10 * change->rise.z) / 10);
}

/* Changes with no one to blame come last. */
static int compare_changes(const void *left, const void *right)
{
    const Change *a = left, *b = right;
    if (owner_is_root(a->owner) != owner_is_root(b->owner))
        return owner_is_root(a->owner) ? 1 : -1;
    return a->rise.size != b->rise.size ? compare_numbers(b->rise.size, a->rise.size)
                                        : compare_numbers(a->owner, b->owner);
}

/* Those with a blame come first, and of those, the ones in edited code; then the larger. */
static bool outranks(const ScaledRuns *scaled, const Finding *a, const Finding *b)
{
    if (a->has_blame != b->has_blame)
        return a->has_blame;
    const FunctionKey *keys = scaled->wholes[a->section].keys;
    EditLevel of_a = a->has_blame ? scaled->edits[keys[a->blame.function]].level : EDIT_NONE;
    EditLevel of_b = b->has_blame ? scaled->edits[keys[b->blame.function]].level : EDIT_NONE;
    return of_a != of_b ? of_a > of_b : fabs(a->cost.share) > fabs(b->cost.share);
}

static void rank(const ScaledRuns *scaled, Findings *findings)
{
    for (size_t i = 1; i < findings->count; i++) {
        Finding finding = findings->items[i];
        size_t at = i;
        for (; at > 0 && outranks(scaled, &finding, &findings->items[at - 1]); at--)
            findings->items[at] = findings->items[at - 1];
        findings->items[at] = finding;
    }
}

void change_findings_add(const Comparison *comparison, const ScaledRuns *scaled, const Changes *changes,
                         Findings *findings)
{
    const Side *side = &comparison->sides[changes->to];
    vector_sort(changes->significant.items, changes->significant.count, sizeof(Change), compare_changes);
    CallGraph graph;
    call_graph_init(&graph, &side->whole->view, NULL);
    /* A diff says more surely where the edits are. */
    bool wants_shifts = changes->to == SIDE_HEAD && changes->significant.count > 0 && !comparison->options.changed;
    Shift *shifts = wants_shifts ? shifts_find(scaled->wholes, run_matrix_key_count(scaled->matrix)) : NULL;
    for (size_t i = 0; i < changes->significant.count && i < MOST_FINDINGS; i++) {
        Change *change = &changes->significant.items[i];
        if (change->caller == NONE)
            change->caller = new_caller_find(scaled, changes->to, change);
        Draft draft = {scaled,
                       change,
                       side,
                       &scaled->wholes[changes->to],
                       &side->whole->view,
                       .is_regression = changes->to == SIDE_HEAD};
        Finding *finding = &draft.finding;
        *finding = (Finding){.analyzer = draft.is_regression ? REGRESSION.id : "improvement",
                             .strategy = STRATEGY_NONE,
                             .section = changes->to,
                             .measure = draft.view->selection.measure,
                             .fails = draft.is_regression};
        draft.blame = change_blame(scaled, draft.change, changes->to, shifts, finding);
        if (finding->has_blame && finding->samples.count > 0)
            chain_trace(finding, side->whole, draft.view, &graph, &finding->samples);
        set_cost(&draft, &comparison->sides[SIDE_BASE].whole->view);
        describe(&draft);
        (draft.is_regression ? explain_regression : explain_improvement)(&draft);
        assess(&draft);
        Slice root = !finding->has_blame && finding->path.count ? finding->path.items[0].name : slice_of("");
        finding_identify(finding, side->whole, root, findings);
        finding_verify_by_name(finding, finding->has_blame ? finding->blame.name : root);
        VECTOR_PUSH(findings, *finding);
    }
    memory_free(shifts);
    call_graph_release(&graph);
    rank(scaled, findings);
}

const Analyzer REGRESSION = {
    .id = "regression",
    .text = {
        .summary = "A function that costs more in the head than in the base, found by `flamelint diff`",
        .finds = "A rise of `--threshold` (5% of the base) or more that is four standard errors beyond the noise "
                 "between runs, after the speed of the machine is taken out; or five more calls of one shape in each "
                 "request, where markers count them.",
        .costs = "The change made the same work costlier. The finding's cost is the difference.",
        .example = "A dropped preload, after which 1 query a request became 170.",
        .fix = "Undo the new work or make it cheaper. If it is worth its cost, accept the finding by its id.",
        .wrong =
            "The two sides ran different workloads, or one run was disturbed. Three runs a side make that much rarer.",
    }};
