
#include "analyzers/driver/work.h"
#include "base/tables/tally.h"

/* Healthy services reach 20% own cost and 11% self. One threshold of 15% for both fired on 7 of 25 healthy runs. */
static const double OWN_SHARE = 0.25, SELF_SHARE = 0.15;
/* Waste that no program needs is worth removing from this much, as set-up is. */
static const double AVOIDABLE_SHARE = 0.05;
/* With its stack trace an exception takes two microseconds or more, so this many are about that much of a core. */
static const double COSTLY_EXCEPTIONS_PER_SECOND = 25000;
/* A caller answers for its helper when it has this much of the helper's cost itself. A much cheaper one is only the way
 * there. */
static const double CALLER_OF_HELPER = 0.33;
/* Calls between a function and a helper of its. */
enum { HELPER_REACH = 3 };
/* Frames of dependencies between a function and waste that it asked for: a public method and its wrapper. */
enum { MOST_FRAMES_TO_WASTE = 2, LONGEST_CLIMB = 512 };

typedef VECTOR(Owner) Hotspots;

/* A runtime fills in a stack trace in its own code, where its profiler may take no time samples. It still counts the
 * exceptions, and the allocation samples show who builds them. */
static bool shows_unseen_exceptions(const Facts *facts)
{
    return !facts->is_chosen && facts->view->kind == KIND_ALLOC &&
           exceptions_per_second(facts->study->profile) >= COSTLY_EXCEPTIONS_PER_SECOND;
}

static const char *cannot_check(const Facts *facts)
{
    bool is_other = facts->is_chosen && facts->view->kind == KIND_OTHER;
    return is_other || shows_unseen_exceptions(facts) ? NULL : facts_need_time(facts);
}

static const char *cannot_rule_out(const Facts *facts)
{
    return shows_unseen_exceptions(facts) ? facts_need_time(facts) : facts_need_samples(facts);
}

/* Not waiting, and not what every server does: reading the request and sending the reply. */
static bool is_work(const SampleInfo *info)
{
    bool encodes = info->beneath & (ROLE_BIT(ROLE_SERIALIZATION) | ROLE_BIT(ROLE_TEMPLATES));
    bool serves = roles_have(info->beneath, ROLE_SOCKET) || (roles_have(info->beneath, ROLE_REPLY) && !encodes);
    return !sample_is_waiting(info) && !serves && !info->context->is_lost;
}

static bool is_user_space_work(const SampleInfo *info)
{
    return is_work(info) && !sample_is_collecting(info) && !info->context->in_kernel;
}

static bool is_avoidable(const SampleInfo *info)
{
    const Waste *waste = info->context->beneath.waste[WASTE_HOTSPOT];
    return waste && waste->avoidable && !sample_is_stalled(info);
}

static bool is_own_work_or_waste(const SampleInfo *info)
{
    return is_work(info) && (sample_is_self(info) || info->context->beneath.waste[WASTE_HOTSPOT]);
}

/* Takes the samples. */
static void propose(const Facts *facts, Owner hotspot, const char *basis, Candidates *candidates)
{
    Candidate *candidate = candidates_add(candidates, hotspot.function, "Hotspot");
    candidate->evidence = hotspot.samples;
    candidate->finding.confidence = facts_confidence_in(facts, hotspot.samples.cost);
    candidate->finding.basis = basis;
    work_describe(candidate, facts);
}

/* Deep in a dependency, the waste is that library's, and its caller can do nothing about it. */
static bool is_near_owner(const Facts *facts, const SampleInfo *info)
{
    const Profile *profile = facts->study->profile;
    size_t between = 0, climbed = 0;
    for (StackId stack = info->sample->stack; stack != info->attribution.site && climbed < LONGEST_CLIMB; climbed++) {
        bool is_above_waste = !attribution_context(facts->view->attributions, stack)->beneath.waste[WASTE_HOTSPOT];
        between +=
            is_above_waste && facts->labels->functions[profile_function_at(profile, stack)].origin == ORIGIN_DEPENDENCY;
        stack = profile_caller(profile, stack);
    }
    return between <= MOST_FRAMES_TO_WASTE;
}

static SampleSet select_near_owner(const Facts *facts, const Owner *owner, SampleTest *is_waste)
{
    SampleSet waste = {0};
    for (size_t i = 0; i < owner->samples.ids.count; i++) {
        SampleInfo info = view_sample(facts->view, owner->samples.ids.items[i]);
        if (is_waste(&info) && is_near_owner(facts, &info))
            sample_set_add(&waste, facts->view, owner->samples.ids.items[i]);
    }
    return waste;
}

static void check_avoidable_waste(const Facts *facts, const Owner *owner, Candidates *candidates)
{
    SampleSet waste = select_near_owner(facts, owner, is_avoidable);
    double most;
    sample_set_main_waste(&waste, facts->view, WASTE_HOTSPOT, &most);
    if (facts_share(facts, most) >= AVOIDABLE_SHARE)
        propose(facts, (Owner){owner->function, waste}, "known waste", candidates);
    else
        sample_set_release(&waste);
}

static bool builds_exception(const SampleInfo *info)
{
    const Waste *waste = info->context->beneath.waste[WASTE_HOTSPOT];
    return waste && waste->throws;
}

static void check_unseen_exceptions(const Facts *facts, const Owner *owner, Candidates *candidates)
{
    SampleSet built = select_near_owner(facts, owner, builds_exception);
    if (facts_share(facts, built.cost) < AVOIDABLE_SHARE) {
        sample_set_release(&built);
        return;
    }
    double rate = exceptions_per_second(facts->study->profile);
    double part = built.cost / view_weigh(facts->view, builds_exception);
    propose(facts, (Owner){owner->function, built}, "the runtime's count, and allocation samples", candidates);
    Finding *finding = &VECTOR_LAST(candidates).finding;
    finding->title = "Exceptions as control flow";
    prose_printf(finding_add_remark(finding, "Evidence"),
                 "it builds %s of the %s a second. The cost given is allocation: time samples miss most of this work.",
                 quantity_percent(part).text, quantity_counted(rate, "exception").text);
    finding_add_number(finding, "exceptions_per_second", rate);
}

/* `main` and a test call everything, so they answer only for library cost that is in one place. */
static bool answers_for_libraries(const Facts *facts, const Owner *owner)
{
    return !labels_is_driver(facts->labels, owner->function) ||
           facts_share(facts, sample_set_costliest_leaf(&owner->samples, facts->view, is_user_space_work).weight) >=
               OWN_SHARE;
}

static void add_if_hot(const Facts *facts, const Owner *owner, Hotspots *hotspots)
{
    SampleTest *counts = answers_for_libraries(facts, owner) ? is_work : is_own_work_or_waste;
    SampleSet work = sample_set_select(&owner->samples, facts->view, counts);
    double self = sample_set_weigh(&work, facts->view, sample_is_self);
    if (facts_share(facts, work.cost) >= OWN_SHARE || facts_share(facts, self) >= SELF_SHARE)
        VECTOR_PUSH(hotspots, (Owner){owner->function, work});
    else
        sample_set_release(&work);
}

/* The hotspot that alone calls this one, and answers for it; or NULL. */
static Owner *find_hot_caller(const Facts *facts, const Hotspots *hotspots, const Owner *helper)
{
    FunctionId caller = helper->function;
    for (size_t step = 0; step < HELPER_REACH; step++) {
        caller = call_graph_sole_caller(&facts->graph, caller);
        if (caller == NONE || labels_is_driver(facts->labels, caller))
            return NULL;
        for (size_t i = 0; i < hotspots->count; i++) {
            Owner *hot = &hotspots->items[i];
            if (hot != helper && hot->function == caller &&
                hot->samples.cost >= CALLER_OF_HELPER * helper->samples.cost)
                return hot;
        }
    }
    return NULL;
}

/* A helper is left with no samples. One with a known cause of its own stays a finding. */
static void merge_helpers(const Facts *facts, Hotspots *hotspots)
{
    for (size_t i = hotspots->count; i-- > 0;) {
        Owner *helper = &hotspots->items[i], *caller = find_hot_caller(facts, hotspots, helper);
        if (caller && !work_has_known_cause(&helper->samples, facts->view)) {
            sample_set_add_all(&caller->samples, &helper->samples, facts->view, NULL);
            sample_set_release(&helper->samples);
        }
    }
}

static void check_owners(const Facts *facts, const Owners *owners, Candidates *candidates)
{
    Hotspots hotspots = {0};
    for (size_t i = 0, count = owners_count_from(owners, facts->view, SELF_SHARE); i < count; i++)
        add_if_hot(facts, &owners->ranked.items[i], &hotspots);
    merge_helpers(facts, &hotspots);
    for (size_t i = 0; i < hotspots.count; i++)
        if (hotspots.items[i].samples.ids.count > 0)
            propose(facts, hotspots.items[i], "its share of the samples", candidates);
    VECTOR_RELEASE(&hotspots);
}

/* With no code of the user's in sight, one costly function is still worth naming, but there is nobody to blame. */
static void check_unowned(const Facts *facts, Candidates *candidates)
{
    const Profile *profile = facts->study->profile;
    const SampleSet *unowned = &facts->owners.nobody.samples;
    TallyRow top = sample_set_costliest_leaf(unowned, facts->view, is_user_space_work);
    if (top.number == NONE || facts_share(facts, top.weight) < OWN_SHARE ||
        labels_behaviour(facts->labels, (FunctionId)top.key)->unresolved)
        return;
    Candidate *candidate = candidates_add(candidates, NONE, "Hotspot");
    Finding *finding = &candidate->finding;
    for (size_t i = 0; i < unowned->ids.count; i++) {
        StackId stack = view_sample(facts->view, unowned->ids.items[i]).sample->stack;
        if (stack != NONE && profile_function_at(profile, stack) == top.key)
            sample_set_add(&candidate->evidence, facts->view, unowned->ids.items[i]);
    }
    candidate->pattern = profile_function_name(profile, (FunctionId)top.key);
    finding->strategy = STRATEGY_DO_IT_CHEAPER;
    finding->is_plain = true;
    finding->basis = "no first-party code was recognised";
    prose_printf(&finding->message, "`%s`, which looks like library code, is costly itself",
                 study_name(facts->study, (FunctionId)top.key).text);
    finding_add_text(finding, "callee", candidate->pattern);
    prose_add(&finding->advice, "Name your code with `--app` to see which of your functions leads here.");
}

static void check(const Facts *facts, Candidates *candidates)
{
    if (shows_unseen_exceptions(facts))
        for (size_t i = 0, count = facts_count_owners(facts, AVOIDABLE_SHARE); i < count; i++)
            check_unseen_exceptions(facts, &facts->owners.ranked.items[i], candidates);
    if (!facts->is_chosen)
        return;
    for (size_t i = 0, count = facts_count_owners(facts, AVOIDABLE_SHARE); i < count; i++)
        check_avoidable_waste(facts, &facts->owners.ranked.items[i], candidates);
    check_owners(facts, &facts->owners, candidates);
    if (!view_has_own_code(facts->view))
        check_unowned(facts, candidates);
}

static void check_part(const Facts *facts, const SampleSet *part, Candidates *candidates)
{
    Owners owners;
    owners_init(&owners, facts->view, part, NULL);
    check_owners(facts, &owners, candidates);
    owners_release(&owners);
}

const Analyzer HOTSPOT = {
    .id = "hotspot",
    .text =
        {
            .summary = "First-party code that is costly itself or through the libraries that it calls",
            .finds = "A function of yours with 25% of the cost, counting its library calls, or 15% in itself; or 5% in "
                     "waste that the packs know to be avoidable. All its callers are added together, recursion counts "
                     "once, and a costly helper that only it calls is part of the same finding. Waiting, reading "
                     "requests and sending replies do not count. Where the runtime counts 25,000 exceptions a second, "
                     "as JFR does, also a function whose exceptions are 5% of the allocation.",
            .costs = "It is where the processor's time goes, so it is where a change can gain the most.",
            .example = "A lookup that scans a list of 420 tenants for each request.",
            .fix = "Use a better algorithm or data structure, keep results, or call it less.",
            .wrong = "The work may be what the program is for: a program of few functions always has a costly one. "
                     "Inlined code and built-ins with no frame show as their caller's self time.",
        },
    .cannot_check = cannot_check,
    .cannot_rule_out = cannot_rule_out,
    .check = check,
    .check_part = check_part,
};
