#include "analyzers/driver/analyzer.h"

/* Healthy services spend a few percent on logs and small files inside requests. */
static const double LEAST_SHARE = 0.10;
/* With no request in sight, or no rule to say what the wait is for, it takes more. */
static const double LEAST_DOUBTFUL_SHARE = 0.25;

/* A job is already off the request path. After an `await` the stack shows the event loop, not the request. */
static bool holds_up_a_request(const SampleInfo *info)
{
    return (sample_in_request(info) || roles_have(info->context->stack, ROLE_EVENT_LOOP)) &&
           !roles_have(info->context->stack, ROLE_JOB);
}

/* A client of a service that does not wait is asynchronous. */
static bool waits_for_another(const SampleInfo *info)
{
    return sample_is_calling(info) && !info->on_cpu && (info->call == ROLE_PROCESS || sample_awaits_answer(info));
}

static bool blocks_a_request(const SampleInfo *info)
{
    bool is_local = info->call == ROLE_BLOCKING || info->call == ROLE_FILE || info->call == ROLE_PROCESS;
    return holds_up_a_request(info) && (waits_for_another(info) || (is_local && sample_is_calling(info)));
}

/* Only code that runs on an event loop has this role. */
static bool blocks_a_server(const SampleInfo *info)
{
    return blocks_a_request(info) || (info->call == ROLE_BLOCKING && sample_is_calling(info));
}

static bool sleeps_in_a_request(const SampleInfo *info)
{
    return holds_up_a_request(info) && !info->on_cpu && roles_have(info->beneath, ROLE_SLEEP) &&
           info->call == ROLE_NONE;
}

static bool waits_in_a_request(const SampleInfo *info)
{
    bool waits = info->sample->state == STATE_WAITING || (!info->on_cpu && roles_have(info->beneath, ROLE_DRIVER_WAIT));
    return holds_up_a_request(info) && waits && info->call == ROLE_NONE && !sample_is_parked(info) &&
           !sample_awaits_lock(info) && !roles_have(info->beneath, ROLE_REPLY);
}

static const char *deed_of(const CallSite *site)
{
    switch (site->kind) {
    case ROLE_MAIL:
        return "waits while mail is sent";
    case ROLE_PROCESS:
        return "waits for another program";
    case ROLE_FILE:
        return "does synchronous file I/O";
    case ROLE_BLOCKING:
        return "blocks the event loop with a synchronous call";
    case ROLE_RPC:
    case ROLE_FLAG:
        return site->pattern == CALLS_MANY_SMALL ? NULL : "waits for another service";
    default:
        return NULL;
    }
}

static void advise(Candidate *candidate, const Facts *facts)
{
    if (candidate_advise_from_rules(candidate, facts, WASTE_BLOCKING))
        return;
    candidate->finding.strategy = STRATEGY_DO_IT_LATER;
    candidate_advise(
        candidate, facts, "blocking-io",
        "Move it to a background job, or use the asynchronous form. If the answer rarely changes, keep it.");
}

static void check_calls(const Facts *facts, const CallSite *site, Candidates *candidates)
{
    bool is_server = facts->view->is_server;
    double blocked =
        sample_set_weigh(&site->owner->samples, facts->view, is_server ? blocks_a_server : blocks_a_request);
    bool in_request = facts_share(facts, blocked) >= LEAST_SHARE;
    bool in_script = !is_server && site->kind != ROLE_FILE &&
                     facts_share(facts, sample_set_weigh(&site->owner->samples, facts->view, waits_for_another)) >=
                         LEAST_DOUBTFUL_SHARE;
    if (!deed_of(site) || (!in_request && !in_script))
        return;
    Candidate *candidate = candidates_add_call_site(candidates, facts, site, "Blocking call");
    Finding *finding = &candidate->finding;
    finding->confidence = in_request ? facts_confidence_in(facts, blocked) : CONFIDENCE_LOW;
    finding->basis = in_request ? "known blocking frames" : "no request is in sight, so the wait may be the job";
    prose_printf(&finding->message, "%s%s", deed_of(site),
                 in_request && site->kind != ROLE_BLOCKING ? " inside the request" : "");
    if (in_request || site->kind != ROLE_PROCESS) {
        advise(candidate, facts);
        return;
    }
    /* A script or a test has no response to send first. */
    finding->strategy = STRATEGY_DO_IT_CHEAPER;
    prose_add(&finding->advice, "The work is that program's, so profile it instead. If there are several runs that do "
                                "not depend on each other, start them together.");
}

static void check_bare_waits(const Facts *facts, const Owner *owner, Candidates *candidates)
{
    bool sleeps =
        facts_share(facts, sample_set_weigh(&owner->samples, facts->view, sleeps_in_a_request)) >= LEAST_SHARE;
    if (!sleeps &&
        facts_share(facts, sample_set_weigh(&owner->samples, facts->view, waits_in_a_request)) < LEAST_DOUBTFUL_SHARE)
        return;
    Candidate *candidate = candidates_add(candidates, owner->function, "Blocking call");
    candidate->evidence =
        sample_set_select(&owner->samples, facts->view, sleeps ? sleeps_in_a_request : waits_in_a_request);
    Finding *finding = &candidate->finding;
    finding->confidence = sleeps ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW;
    finding->basis = sleeps ? "known blocking frames" : "no rule says what the wait is for";
    prose_add(&finding->message, sleeps ? "sleeps inside the request" : "waits for I/O inside the request");
    if (sleeps)
        prose_add(&finding->advice, "Do not poll or back off while someone waits.");
    advise(candidate, facts);
}

static void check(const Facts *facts, Candidates *candidates)
{
    for (size_t i = 0; i < facts->calls.sites.count; i++)
        check_calls(facts, &facts->calls.sites.items[i], candidates);
    for (size_t i = 0, count = facts_count_owners(facts, LEAST_SHARE); i < count; i++)
        check_bare_waits(facts, &facts->owners.ranked.items[i], candidates);
}

const Analyzer BLOCKING_IO = {
    .id = "blocking-io",
    .text =
        {
            .summary = "Synchronous I/O on a request path or an event loop",
            .finds = "A function that spends 10% of the profile sending mail, waiting for another service, running a "
                     "program, sleeping, in file I/O or in the synchronous form of an asynchronous call, while a "
                     "request or an event loop waits. Background threads, jobs and module loading do not count. A "
                     "script that waits for 25% gets a low-confidence finding.",
            .costs = "The response waits for work that it may not need. On an event loop, so does every other request.",
            .example = "Posting a comment sends the notification mails before it answers.",
            .fix = "Hand the work to a background job, use the asynchronous form, or read the data once and keep it.",
            .wrong = "The response may really need the answer, as a proxy's does. Then only a cache or a faster "
                     "service helps.",
        },
    .cannot_check = facts_need_time,
    .cannot_rule_out = facts_need_waits,
    .check = check,
};
