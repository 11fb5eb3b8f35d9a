#include "report/common/sentences.h"

#include <math.h>
#include <stdio.h>

enum { MOST_PATH_FUNCTIONS = 4, MOST_CATEGORIES = 7, MOST_NAMED = 3 };

static const double LEAST_SET_ASIDE = 0.005, NOTABLE_KERNEL = 0.1;

/* With its stack trace each takes some microseconds, so from this rate they are a few percent of a core. */
static const double MANY_EXCEPTIONS_PER_SECOND = 5000;

void say_files(const StudyList *studies, Buffer *prose)
{
    const Profile *first = studies->items[0]->profile;
    size_t files = 0;
    for (size_t i = 0; i < studies->count; i++)
        files += studies->items[i]->profile->runs.count;
    Slice name = profile_run_name(first, 0);
    if (slice_is(name, "-"))
        prose_add(prose, "standard input");
    else
        prose_printf(prose, "`%s`", shown(name).text);
    /* A recorded command has a file for each of its processes. */
    if (files > 1 && !first->runs.items[0].is_command)
        prose_printf(prose, " and %s", quantity_counted((double)files - 1, "more file").text);
}

static void say_set_aside(const View *view, Buffer *prose)
{
    double filtered = view->selection.whole - view->selection.analyzed - view->idle - view->start_up - view->profiler;
    const CategoryCost parts[] = {{"by your filters", filtered},
                                  {"idle", view->idle},
                                  {"start-up", view->start_up},
                                  {"in the profiler itself", view->profiler}};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].cost < LEAST_SET_ASIDE * view->selection.whole)
            continue;
        prose_printf(prose, "%s %s %s",
                     any ? "," : " Set aside:", quantity_percent(parts[i].cost / view->selection.whole).text,
                     parts[i].name);
        any = true;
    }
    if (any)
        prose_add(prose, "; shares are of the rest.");
}

static void say_exceptions(const Profile *profile, Buffer *prose)
{
    double rate = exceptions_per_second(profile);
    if (rate >= MANY_EXCEPTIONS_PER_SECOND)
        prose_printf(prose, " It threw %s a second: look for exceptions as control flow.",
                     quantity_counted(rate, "exception").text);
}

static void say_presumed_idle(const Study *study, Buffer *prose)
{
    const IdVector *samples = &study->view.presumed_idle;
    for (size_t i = 0; i < samples->count && i < MOST_NAMED; i++) {
        Location owner = location_of(study, study->view.sample_attributions[samples->items[i]].owner, 0);
        prose_add(prose, i ? ", " : " Taken to be asleep, as its thread never leaves it: ");
        location_name(&owner, prose);
    }
    if (samples->count > 0)
        prose_add(prose, "; `--include-idle` counts it.");
}

static void say_inferred(const Study *study, Buffer *prose)
{
    const StringTable *packages = &study->inference.packages;
    for (StringId id = 0; id < packages->strings.count && id < MOST_NAMED; id++)
        prose_printf(prose, "%s`%s`", id ? ", " : " Taken for your code: ", shown(string_table_get(packages, id)).text);
    if (packages->strings.count > 0)
        prose_printf(prose, " (%s; `--app` corrects it).",
                     study->inference.by_checkout ? "the checkout has it" : "the main program or a test is part of it");
}

/* ", 1 request: 521 queries, 406 from the cache" */
static void say_calls(const CallTotals *calls, Buffer *prose)
{
    const char *separator = calls->requests > 0 ? ": " : "; ";
    if (calls->requests > 0)
        prose_printf(prose, ", %s", quantity_counted((double)calls->requests, "request").text);
    for (Role kind = 0; kind < CALL_ROLE_COUNT; kind++) {
        if (calls->count[kind] == 0)
            continue;
        size_t writes = kind == ROLE_SQL && calls->writes < calls->count[kind] ? calls->writes : 0;
        size_t count = calls->count[kind] - writes;
        prose_printf(prose, "%s%s %s", separator, quantity_of((double)count, UNIT_COUNT).text,
                     count == 1 ? call_noun(kind) : call_nouns(kind));
        if (calls->cached[kind] > 0)
            prose_printf(prose, ", %s from the cache", quantity_of((double)calls->cached[kind], UNIT_COUNT).text);
        if (writes > 0)
            prose_printf(prose, ", and %s besides", quantity_counted((double)writes, "SQL write").text);
        separator = "; ";
    }
}

void say_profile(const Study *study, const CallTotals *calls, Buffer *prose)
{
    const Selection *selection = &study->view.selection;
    MetricType type = selection->metric->type;
    bool is_samples = strcmp(selection_metric_name(selection), "samples") == 0;
    prose_printf(prose, "%s, ", study->labels.is_mixed ? "Several runtimes" : study->labels.traits.title);
    if (study->view.kind == KIND_OTHER)
        prose_printf(prose, "`%s`", shown(slice_of(selection_metric_name(selection))).text);
    else
        prose_add(prose, metric_kind_phrase(study->view.kind));
    if (type.kind_guessed)
        prose_add(prose, " (inferred; `--kind` corrects it)");
    if (selection_unit(selection) != UNIT_COUNT || type.counts == COUNTS_UNKNOWN || study->view.kind == KIND_OTHER)
        prose_printf(prose, ", %s%s", quantity_of(selection->analyzed, selection_unit(selection)).text,
                     is_samples ? " samples" : "");
    if (type.counts != COUNTS_UNKNOWN && (study->view.kind != KIND_OTHER || selection->samples != selection->analyzed))
        prose_printf(prose, ", %s%s", type.counts == COUNTS_EXACT ? "" : "about ",
                     quantity_counted(selection->samples, study->view.kind == KIND_LOCK ? "wait" : "sample").text);
    if (calls)
        say_calls(calls, prose);
    prose_add(prose, ".");
    say_set_aside(&study->view, prose);
    say_exceptions(study->profile, prose);
    say_presumed_idle(study, prose);
    say_inferred(study, prose);
}

void say_warning(const Study *study, const Warning *warning, Buffer *prose)
{
    buffer_add(prose, profile_string(study->profile, warning->message));
    if (warning->count > 1)
        prose_printf(prose, " (%s)", quantity_of((double)warning->count, UNIT_COUNT).text);
}

void say_heading(const Finding *finding, Buffer *prose)
{
    static const char *const STRATEGIES[] = {"don't do it", "do it cheaper", "do it later"};
    prose_add(prose, finding->title);
    if (finding->strategy != STRATEGY_NONE && finding->class == CLASS_FAULT)
        prose_printf(prose, ": %s", STRATEGIES[finding->strategy]);
}

void say_title(const Finding *finding, Buffer *prose)
{
    prose_add(prose, finding->title);
    if (finding->has_blame) {
        prose_add(prose, " in ");
        location_name(&finding->blame, prose);
    }
}

/* Beyond this, the figure rests on the few samples that are left, and no fix removes it all. */
static const double MOST_STATED_SPEEDUP = 20;

void say_assessment(const Finding *finding, const ReportOptions *options, Buffer *prose)
{
    double speedup = finding->cost.best_speedup;
    if (finding->class != CLASS_FAULT)
        return;
    if (speedup > MOST_STATED_SPEEDUP)
        prose_add(prose, "That is nearly all of the profile. ");
    else if (speedup > 0)
        prose_printf(prose, "Removing it all would make this %.*f\xc3\x97 faster. ", speedup < 1.2 ? 2 : speedup < 10,
                     speedup);
    prose_printf(prose, "Confidence: %s", CONFIDENCE_NAMES[finding->confidence]);
    if (finding->basis)
        prose_printf(prose, " (%s)", finding->basis);
    prose_add(prose, ".");
    /* Other findings have their id in their Verify command. */
    if (finding->verify.size > 0 || options->verify)
        prose_printf(prose, " Its id is `%s`.", buffer_text(&finding->id));
}

static void say_step(const Location *step, bool *is_first, Buffer *prose)
{
    prose_add(prose, *is_first ? "" : " > ");
    location_name(step, prose);
    *is_first = false;
}

/* The call that the user's code makes, then the rest as a count, then where the cost is. */
static void say_library_steps(const Location *steps, size_t count, bool *is_first, Buffer *prose)
{
    if (count == 0)
        return;
    if (!*is_first && count > 1) {
        say_step(steps++, is_first, prose);
        count--;
    }
    if (count > 1) {
        size_t unnamed = 0;
        bool one_package = steps[0].package.size > 0;
        for (size_t i = 1; i < count - 1; i++)
            one_package &= slice_equal(steps[i].package, steps[0].package) ||
                           (steps[i].package.size == 0 && 2 * ++unnamed < count);
        prose_printf(prose, "%s(%zu ", *is_first ? "" : " > ", count - 1);
        if (one_package)
            prose_printf(prose, "`%s` ", shown(steps[0].package).text);
        prose_add(prose, count > 2 ? "frames)" : "frame)");
        *is_first = false;
    }
    say_step(&steps[count - 1], is_first, prose);
}

/* A function that is blamed for all that it calls may be further up than the path would reach. */
static void say_blame_above(const Finding *finding, size_t first_said, bool *is_first, Buffer *prose)
{
    size_t at = finding->path.count;
    while (at > 0 && finding->path.items[at - 1].function != finding->blame.function)
        at--;
    if (!finding->has_blame || at == 0 || at > first_said)
        return;
    say_step(&finding->path.items[at - 1], is_first, prose);
    if (at < first_said)
        prose_printf(prose, " > (%s)", quantity_counted((double)(first_said - at), "frame").text);
}

void say_path(const Finding *finding, Buffer *prose)
{
    const Location *steps = finding->path.items;
    size_t own[MOST_PATH_FUNCTIONS], own_count = 0; /* innermost first */
    for (size_t i = finding->path.count; i-- > finding->path_start && own_count < MOST_PATH_FUNCTIONS;) {
        bool repeats = false;
        for (size_t j = 0; j < own_count; j++)
            repeats |= steps[own[j]].function == steps[i].function;
        if (steps[i].first_party && !repeats)
            own[own_count++] = i;
    }
    bool is_first = true;
    if (own_count > 0)
        say_blame_above(finding, own[own_count - 1], &is_first, prose);
    for (size_t i = own_count; i-- > 0;)
        say_step(&steps[own[i]], &is_first, prose);
    size_t library = own_count > 0 ? own[0] + 1 : 0;
    if (library < finding->path.count)
        say_library_steps(steps + library, finding->path.count - library, &is_first, prose);
}

Quantity finding_share(const Finding *finding)
{
    FindingCost cost = finding->cost;
    if (!cost.is_change)
        return quantity_percent(cost.share);
    Quantity change;
    snprintf(change.text, sizeof change.text, "%c%.32s", cost.share < 0 ? '-' : '+',
             quantity_percent(fabs(cost.share)).text);
    return change;
}

void say_categories(const Study *study, const Overview *overview, Buffer *prose)
{
    for (size_t i = 0; i < overview->categories.count && i < MOST_CATEGORIES; i++)
        prose_printf(prose, "%s%s %s", i ? ", " : "", overview->categories.items[i].name,
                     quantity_share(&study->view.selection, overview->categories.items[i].cost).text);
    if (selection_share(&study->view.selection, overview->kernel) >= NOTABLE_KERNEL)
        prose_printf(prose, "; %s of it all is in the kernel",
                     quantity_share(&study->view.selection, overview->kernel).text);
}

void say_phases(const Study *study, const Overview *overview, Buffer *prose)
{
    for (size_t i = 0; i < overview->phases.count; i++)
        prose_printf(prose, "%s`%s` %s", i ? ", " : "", study_name(study, overview->phases.items[i].function).text,
                     quantity_share(&study->view.selection, overview->phases.items[i].total).text);
}

void say_named_costs(const Study *study, const NamedCosts *costs, Buffer *prose)
{
    for (size_t i = 0; i < costs->count; i++)
        prose_printf(prose, "%s`%s` %s", i ? ", " : "", shown(costs->items[i].name).text,
                     quantity_share(&study->view.selection, costs->items[i].cost).text);
}

void say_own_code(const Study *study, const Overview *overview, Buffer *prose)
{
    if (overview->has_own_code || study->view.selection.analyzed == 0)
        return;
    prose_add(prose, study->labels.app_given
                         ? "`--app` matches next to none of this code, so nothing can be blamed; check the pattern."
                         : "None of this code was recognised as yours, so look for a setting or a plug-in to drop. "
                           "`--app=REGEX` names your code.");
}

static bool same_reason(const Check *a, const Check *b)
{
    return a->not_checked && b->not_checked && strcmp(a->not_checked, b->not_checked) == 0;
}

/* Names every analyzer that shares this one's reason, unless an earlier one already has. */
static void say_reason(const Diagnosis *diagnosis, size_t first, const char **lead, Buffer *prose)
{
    const Check *checks = diagnosis->checks.items;
    for (size_t i = 0; i < first; i++)
        if (same_reason(&checks[i], &checks[first]))
            return;
    for (size_t i = first; i < diagnosis->checks.count; i++)
        if (same_reason(&checks[i], &checks[first]))
            prose_printf(prose, "%s%s", i == first ? *lead : ", ", checks[i].analyzer);
    prose_printf(prose, " (%s)", checks[first].not_checked);
    *lead = "; ";
}

void say_not_checked(const Diagnosis *diagnosis, Buffer *prose)
{
    const char *lead = "Not checked: ";
    for (size_t i = 0; i < diagnosis->checks.count; i++)
        if (diagnosis->checks.items[i].not_checked)
            say_reason(diagnosis, i, &lead, prose);
    if (*lead == ';')
        prose_add(prose, ".");
}

void say_checks(const Diagnosis *diagnosis, Buffer *prose)
{
    const char *lead = "Checked, nothing found: ";
    for (size_t i = 0; i < diagnosis->checks.count; i++) {
        if (!diagnosis->checks.items[i].not_checked && !diagnosis->checks.items[i].found) {
            prose_printf(prose, "%s%s", lead, diagnosis->checks.items[i].analyzer);
            lead = ", ";
        }
    }
    if (*lead == ',')
        prose_add(prose, ". ");
    say_not_checked(diagnosis, prose);
}

void write_verify_command(const Finding *finding, const ReportOptions *options, Buffer *text)
{
    if (options->verify) {
        buffer_add_text(text, options->verify);
        return;
    }
    bool is_of_base = finding->cost.is_change && finding->section == SIDE_BASE;
    buffer_printf(text, "flamelint %s%s %s", finding->verify.size ? "" : "show ",
                  buffer_text(finding->verify.size ? &finding->verify : &finding->id),
                  is_of_base ? options->base_arguments : options->arguments);
}
