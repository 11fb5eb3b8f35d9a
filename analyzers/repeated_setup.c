#include "analyzers/driver/analyzer.h"

/* Set-up must be this much of the profile, and of its owner's cost. With no owner it needs more to be worth saying. */
static const double LEAST_SHARE = 0.05, LEAST_OF_OWNER = 0.3, LEAST_UNOWNED_SHARE = 0.15;
/* A fresh object is also slow on its first use, which no frame shows, so large set-up needs less of its owner. */
static const double LARGE_SHARE = 0.10, LEAST_OF_OWNER_IF_LARGE = 0.25;
/* Where allocation speaks for time that was not measured, it takes as much as allocation pressure would. */
static const double LEAST_OF_ALLOCATION = 0.33;
/* Set-up that is over this early in the recording was done once. */
static const double OPENING = 0.25;

static const char *cannot_check(const Facts *facts)
{
    return facts->view->kind == KIND_ALLOC ? NULL : facts_need_time(facts);
}

/* At a module's top level, or in `main` on the way to serving, set-up is where it belongs. */
static bool is_redone(const Facts *facts, const SampleInfo *info)
{
    if (sample_in_request(info))
        return true;
    if (info->attribution.owner == NONE)
        return !(info->context->stack & (ROLE_BIT(ROLE_START_UP) | ROLE_BIT(ROLE_ENTRY)));
    bool from_top_level =
        roles_have(info->context->stack, ROLE_ENTRY) && !roles_have(info->context->stack, ROLE_EVENT_LOOP);
    return !roles_have(info->beneath, ROLE_START_UP) && !(from_top_level && facts->view->is_server) &&
           !(roles_have(info->beneath, ROLE_ENTRY) && roles_have(info->context->stack, ROLE_START_UP));
}

static bool is_confined_to_opening(const Facts *facts, const IdVector *samples)
{
    const Metric *metric = facts->selection->metric;
    const Profile *profile = facts->study->profile;
    if (metric->spans.count == 0 || profile->runs.count > 1 || !profile->runs.items[0].has_clock ||
        facts->traced.totals.requests > 0)
        return false;
    bool *is_setup = memory_zeroed(metric->samples.count, sizeof *is_setup);
    for (size_t i = 0; i < samples->count; i++)
        is_setup[samples->items[i]] = true;
    int64_t start_ns = profile->runs.items[0].start_ns, end_ns = start_ns, setup_end_ns = start_ns;
    for (size_t i = 0; i < metric->spans.count; i++) {
        const Span *span = &metric->spans.items[i];
        end_ns = span->end_ns > end_ns ? span->end_ns : end_ns;
        setup_end_ns = is_setup[span->sample] && span->end_ns > setup_end_ns ? span->end_ns : setup_end_ns;
    }
    memory_free(is_setup);
    return (double)(setup_end_ns - start_ns) < OPENING * (double)(end_ns - start_ns);
}

/* Takes the set-up's samples. */
static void propose(const Facts *facts, const Owner *owner, SampleSet setup, Candidates *candidates)
{
    double cost;
    const Waste *waste = sample_set_main_waste(&setup, facts->view, WASTE_SETUP, &cost);
    Candidate *candidate = candidates_add(candidates, owner->function, "Repeated set-up");
    Finding *finding = &candidate->finding;
    candidate->evidence = setup;
    finding->confidence = facts_confidence_in(facts, setup.cost);
    finding->basis = "known set-up frames";
    prose_printf(&finding->message, "%s",
                 owner->function == NONE ? "Library code with no caller of yours on its stack " : "");
    prose_add(&finding->message, waste->what ? waste->what : "does its set-up");
    prose_add(&finding->message, " again and again");
    finding_add_number(finding, "setup_share", facts_share(facts, setup.cost));
    candidate_advise_from_rules(candidate, facts, WASTE_SETUP);
    if (finding->strategy == STRATEGY_NONE) {
        finding->strategy = STRATEGY_DONT_DO_IT;
        prose_add(&finding->advice, "Do it once, and keep the result.");
    }
}

static bool is_side_view(const Facts *facts)
{
    return !facts->is_chosen && facts->view->kind == KIND_ALLOC;
}

static bool stands_out(const Facts *facts, const Owner *owner, double cost)
{
    double share = facts_share(facts, cost);
    if (is_side_view(facts))
        return share >= LEAST_OF_ALLOCATION;
    if (owner->function == NONE)
        return share >= LEAST_UNOWNED_SHARE;
    return share >= LEAST_SHARE &&
           cost >= (share >= LARGE_SHARE ? LEAST_OF_OWNER_IF_LARGE : LEAST_OF_OWNER) * owner->samples.cost;
}

static void check_owner(const Facts *facts, const Owner *owner, Candidates *candidates)
{
    SampleSet setup = {0};
    for (size_t i = 0; i < owner->samples.ids.count; i++) {
        SampleInfo info = view_sample(facts->view, owner->samples.ids.items[i]);
        if (info.context->beneath.waste[WASTE_SETUP] && is_redone(facts, &info) && !sample_is_stalled(&info))
            sample_set_add(&setup, facts->view, owner->samples.ids.items[i]);
    }
    if (stands_out(facts, owner, setup.cost) && !is_confined_to_opening(facts, &setup.ids))
        propose(facts, owner, setup, candidates);
    else
        sample_set_release(&setup);
}

static void check(const Facts *facts, Candidates *candidates)
{
    /* Allocation is only a side view of set-up: when enough time was recorded too, that says whether it matters. */
    if (is_side_view(facts) && !facts_rest_on_allocation(facts))
        return;
    for (size_t i = 0, count = facts_count_owners(facts, LEAST_SHARE); i < count; i++)
        check_owner(facts, &facts->owners.ranked.items[i], candidates);
    check_owner(facts, &facts->owners.nobody, candidates);
}

const Analyzer REPEATED_SETUP = {
    .id = "repeated-setup",
    .text =
        {
            .summary = "Work redone on every call that could be done once: compiling, reflection, connecting",
            .finds =
                "Frames that the rule packs know as set-up, costing 5% of the profile and 30% of the function that "
                "causes them. Start-up does not count, nor set-up that is over in the first quarter of the recording.",
            .costs = "Compiling a pattern, parsing a template or opening a connection costs far more than using one.",
            .example = "A validator that compiles the same regular expression for each address.",
            .fix = "Build it once, in a constant, a memoised value or a pool, and reuse it.",
            .wrong = "The input may differ each time, as a user's own pattern does; then cache by input. A recording "
                     "of a cold process shows first uses, which happen only once.",
        },
    .cannot_check = cannot_check,
    .cannot_rule_out = facts_need_samples,
    .check = check,
};
