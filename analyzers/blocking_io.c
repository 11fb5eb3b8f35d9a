#include "analyzers/analyzer.h"

static const double LEAST_SHARE = 0.10;

static const char *cannot_check(const Facts *facts)
{
    if (!metric_kind_is_time(facts->view->kind))
        return "needs a wall-time profile";
    return facts->view->is_server ? NULL : "needs requests or an event loop";
}

/* A job is already off the request path. After an `await` the stack shows the event loop, not the request. */
static bool holds_someone_up(const Look *look)
{
    bool on_path =
        look_in_request(look) || roles_have(look->context->stack, ROLE_EVENT_LOOP) || look->call == ROLE_BLOCKING;
    /* A client of a service that does not wait is asynchronous. */
    bool blocks = look->call == ROLE_BLOCKING || look->call == ROLE_FILE || look->call == ROLE_PROCESS ||
                  look_awaits_answer(look);
    return look_is_calling(look) && on_path && blocks && !roles_have(look->context->stack, ROLE_JOB);
}

static const char *deed_of(const CallSite *site)
{
    switch (site->kind) {
    case ROLE_MAIL:
        return "sends mail inside the request";
    case ROLE_PROCESS:
        return "runs another program inside the request";
    case ROLE_FILE:
        return "does synchronous file I/O inside the request";
    case ROLE_BLOCKING:
        return "blocks the event loop with a synchronous call";
    case ROLE_RPC:
    case ROLE_FLAG:
        return site->pattern == CALLS_MANY_SMALL ? NULL : "waits for another service inside the request";
    default:
        return NULL;
    }
}

static void check(const Facts *facts, Candidates *candidates)
{
    for (size_t i = 0; i < facts->calls.sites.count; i++) {
        const CallSite *site = &facts->calls.sites.items[i];
        double blocked = owner_weigh(site->owner, facts->view, holds_someone_up);
        if (!deed_of(site) || facts_share(facts, blocked) < LEAST_SHARE)
            continue;
        Candidate *candidate = candidates_add_call_site(candidates, facts, site, "Blocking call");
        Finding *finding = &candidate->finding;
        finding->confidence = facts_confidence_in(facts, blocked);
        finding->basis = "known blocking frames";
        prose_add(&finding->message, deed_of(site));
        if (candidate_advise_from_rules(candidate, facts, site->owner, WASTE_BLOCKING))
            continue;
        finding->strategy = STRATEGY_DO_IT_LATER;
        candidate_advise(
            candidate, facts, "blocking-io",
            "Move it to a background job, or use the asynchronous form. If the answer rarely changes, keep it.");
    }
}

const Analyzer BLOCKING_IO = {
    .id = "blocking-io",
    .text =
        {
            .summary = "Synchronous I/O on a request path or an event loop",
            .finds = "A function that spends 10% of the profile sending mail, waiting for another service, running a "
                     "program, in file I/O or "
                     "in the synchronous form of an asynchronous call, while a request or an event loop waits. "
                     "Background threads, "
                     "jobs and module loading do not count.",
            .costs = "The response waits for work that it may not need. On an event loop, so does every other request.",
            .example = "Posting a comment sends the notification mails before it answers.",
            .fix = "Hand the work to a background job, use the asynchronous form, or read the data once and keep it.",
            .wrong = "The response may really need the answer, as a proxy's does. Then only a cache or a faster "
                     "service helps.",
        },
    .cannot_check = cannot_check,
    .check = check,
};
