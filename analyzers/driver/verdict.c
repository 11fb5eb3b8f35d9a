/* The verdict of a diagnosis, and the sentence that sums it up. */
#include "analysis/leads.h"
#include "analyzers/driver/diagnosis.h"
#include "model/quantity.h"

/* Start-up that is kept for being most of the cost is worth a headline when the loader has as much as a hotspot. */
static const double NOTABLE_LOADER_SHARE = 0.25;
/* Frames between a sample and the start-up frame above it. */
enum { DEEPEST_LOADER = 32 };

const char *verdict_name(Verdict verdict)
{
    static const char *const NAMES[] = {"healthy", "findings", "inconclusive"};
    return NAMES[verdict];
}

/* "N+1 query in `Cart#total`: 47% of wall time." */
static void summarise_fault(Diagnosis *diagnosis, const Finding *first, size_t faults)
{
    const Study *study = diagnosis->studies->items[first->section];
    bool is_chosen = first->measure.metric == study->view.selection.measure.metric;
    MetricKind kind = is_chosen ? study->view.kind : study->profile->metrics.items[first->measure.metric].type.kind;
    prose_add(&diagnosis->summary, first->title);
    if (first->has_blame) {
        prose_add(&diagnosis->summary, " in ");
        location_name(&first->blame, &diagnosis->summary);
    }
    if (first->cost.share > 0)
        prose_printf(&diagnosis->summary, ": %s of %s", quantity_percent(first->cost.share).text,
                     is_chosen || kind != KIND_WALL ? metric_kind_phrase(kind) : "recorded waits");
    if (faults > 1)
        prose_printf(&diagnosis->summary, ", and %s", quantity_counted((double)faults - 1, "more finding").text);
    prose_add(&diagnosis->summary, ".");
}

static const Finding *notable_lead(const Diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->leads.count; i++)
        if (diagnosis->leads.items[i].cost.share >= NOTABLE_LEAD_SHARE)
            return &diagnosis->leads.items[i];
    return NULL;
}

static void name_lead(Diagnosis *diagnosis, const Finding *lead)
{
    location_name(&lead->blame, &diagnosis->summary);
    prose_printf(&diagnosis->summary, ": %s of %s.", quantity_percent(lead->cost.share).text,
                 metric_kind_phrase(diagnosis->studies->items[lead->section]->view.kind));
}

/* In the runtime's finding, reading and compiling of modules, and not in any module's code. */
static bool is_in_loader(const Study *study, StackId stack)
{
    for (size_t climbed = 0; stack != NONE && climbed < DEEPEST_LOADER; climbed++) {
        FunctionId function = profile_function_at(study->profile, stack);
        Origin origin = study->labels.functions[function].origin;
        if (origin == ORIGIN_FIRST_PARTY || origin == ORIGIN_DEPENDENCY)
            return false;
        if (labels_has_role(&study->labels, function, ROLE_START_UP))
            return true;
        stack = profile_caller(study->profile, stack);
    }
    return false;
}

static double loader_share(const Study *study)
{
    const View *view = &study->view;
    double cost = 0;
    for (SampleId id = 0; view->loads_program && id < view_sample_count(view); id++)
        if (is_in_loader(study, view_sample(view, id).sample->stack))
            cost += view->selection.weights[id];
    return selection_share(&view->selection, cost);
}

static void summarise_health(Diagnosis *diagnosis)
{
    const Finding *lead = notable_lead(diagnosis);
    const NamedCosts *plugins = &diagnosis->overviews.items[0].plugins;
    const View *view = &diagnosis->studies->items[0]->view;
    if (view_is_thread_dump(view) && view->selection.analyzed == 0) {
        prose_add(&diagnosis->summary, "Healthy: every thread is idle, and none is queued for a lock. If the program "
                                       "was hung just then, `--include-idle` shows what each was waiting for.");
        return;
    }
    double plugin_share = plugins->count > 0 ? selection_share(&view->selection, plugins->items[0].cost) : 0;
    if (plugin_share >= NOTABLE_LEAD_SHARE) {
        prose_printf(&diagnosis->summary, "No known fault. Look first at the plug-in `%s`: %s of %s.",
                     shown(plugins->items[0].name).text, quantity_percent(plugin_share).text,
                     metric_kind_phrase(view->kind));
        return;
    }
    double loading = loader_share(diagnosis->studies->items[0]);
    if (loading >= NOTABLE_LOADER_SHARE && (!lead || lead->cost.share < loading)) {
        prose_printf(&diagnosis->summary,
                     "No known fault, but loading modules takes %s of %s. Load less at start-up, or record for longer "
                     "to see the work after it.",
                     quantity_percent(loading).text, metric_kind_phrase(view->kind));
        return;
    }
    prose_add(&diagnosis->summary, lead ? "No known fault. Look first at " : "Healthy: nothing to fix stands out.");
    if (lead)
        name_lead(diagnosis, lead);
}

/* A lead is named too when the first finding blames nobody, or is the smaller by far. */
static void summarise_faults(Diagnosis *diagnosis, const Finding *first, size_t faults)
{
    const Finding *lead = notable_lead(diagnosis);
    summarise_fault(diagnosis, first, faults);
    if (lead && (!first->has_blame || lead->cost.share > 2 * first->cost.share)) {
        prose_add(&diagnosis->summary, " Look also at ");
        name_lead(diagnosis, lead);
    }
}

static bool is_incomplete(const Diagnosis *diagnosis)
{
    bool incomplete = false;
    for (size_t i = 0; i < diagnosis->studies->count; i++)
        incomplete |= profile_is_incomplete(diagnosis->studies->items[i]->profile);
    return incomplete;
}

/* Most faults are found only in the user's own code. */
static bool misses_own_code(const Diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->studies->count; i++) {
        const Study *study = diagnosis->studies->items[i];
        if (!study->labels.app_given || study->view.selection.analyzed == 0 || view_has_own_code(&study->view))
            return false;
    }
    return true;
}

static void summarise_left_out(Diagnosis *diagnosis)
{
    Buffer *summary = &diagnosis->summary;
    prose_add(summary, "No fault, apart from ");
    if (diagnosis->accepted > 0)
        prose_add(summary, quantity_counted((double)diagnosis->accepted, "accepted finding").text);
    if (diagnosis->too_weak > 0)
        prose_printf(summary, "%s%s below `--min-confidence`", diagnosis->accepted > 0 ? " and " : "",
                     quantity_counted((double)diagnosis->too_weak, "finding").text);
    prose_add(summary, ".");
}

void diagnosis_conclude(Diagnosis *diagnosis)
{
    const Finding *undermining = NULL, *fault = NULL;
    size_t faults = 0;
    for (size_t i = diagnosis->findings.count; i-- > 0;) {
        const Finding *finding = &diagnosis->findings.items[i];
        undermining = finding->class == CLASS_UNDERMINES ? finding : undermining;
        fault = finding->class == CLASS_FAULT ? finding : fault;
        faults += finding->class == CLASS_FAULT;
    }
    /* A fault stands whatever was lost, but health does not. */
    bool is_unsure = undermining || (!fault && (is_incomplete(diagnosis) || misses_own_code(diagnosis)));
    diagnosis->verdict = is_unsure ? VERDICT_INCONCLUSIVE : fault ? VERDICT_FINDINGS : VERDICT_HEALTHY;
    buffer_truncate(&diagnosis->summary, 0);
    if (undermining)
        prose_printf(&diagnosis->summary, "Inconclusive. %s: %s before you trust the rest.", undermining->title,
                     undermining->remedy ? undermining->remedy : "record again");
    else if (fault)
        summarise_faults(diagnosis, fault, faults);
    else if (is_unsure && !is_incomplete(diagnosis))
        prose_add(&diagnosis->summary, "Inconclusive. `--app` matches next to none of the work, so there was no code "
                                       "of yours to check: correct the pattern, or leave it out.");
    else if (is_unsure)
        prose_add(&diagnosis->summary, "Inconclusive. Some of the input was lost, and the rest shows no fault.");
    else if (diagnosis->accepted > 0 || diagnosis->too_weak > 0)
        summarise_left_out(diagnosis);
    else
        summarise_health(diagnosis);
}
