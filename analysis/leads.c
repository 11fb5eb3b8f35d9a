#include "analysis/leads.h"

#include <math.h>

/* The credit for a sample shrinks by this with each first-party function between it and the one credited. On 65 real
 * bugs, 0 put the fixed function among three leads in 48, and this in 52; 0.85 was far worse. */
static const double DECAY = 0.7;
/* A smaller place is not worth opening. */
static const double LEAST_SHARE = 0.05;
/* Unless its own code or one callee has this much, a function is only a list of other places, as a page's layout is. */
static const double LARGEST_PART = 0.2;
/* With this much in one callee, that is the place. It gained two of 56 real bugs among the three, and lost none. */
static const double DISPATCHES = 0.55;

enum {
    MOST_TRIED = 8,
    REACH = 3,          /* calls beneath a lead whose samples are its own */
    CREDITED = 10,      /* functions above a sample; further up the credit is under 3% */
    LONGEST_CLIMB = 128 /* sites looked at, which keeps deep recursion linear */
};

/* The distinct first-party functions of a stack, innermost first. */
typedef struct {
    FunctionId functions[CREDITED];
    size_t count;
} Ancestry;

/* The start of an ancestry, filled up with NONE. It is kept, as every try of a lead looks at every site's. */
typedef FunctionId Nearest[REACH + 1];

typedef struct {
    StackId stack;
    double weight; /* of the samples at it */
} Site;

typedef struct {
    const View *view;
    const CallGraph *graph;
    VECTOR(Site) sites;
    uint32_t *taken;  /* numbered like the sites: the lead that has it, or NONE */
    Nearest *nearest; /* numbered like the sites */
    double *scores;   /* by FunctionId */
    IdVector named;   /* the functions of the findings, and of the leads so far */
} Search;

static Ancestry ancestry_of(const View *view, StackId site)
{
    Ancestry ancestry = {0};
    for (size_t climbed = 0; site != NONE && ancestry.count < CREDITED && climbed < LONGEST_CLIMB; climbed++) {
        FunctionId function = attribution_owner(view->attributions, site);
        size_t at = 0;
        while (at < ancestry.count && ancestry.functions[at] != function)
            at++;
        if (at == ancestry.count)
            ancestry.functions[ancestry.count++] = function;
        site = attribution_site_above(view->attributions, site);
    }
    return ancestry;
}

static bool is_credited(const Search *search, FunctionId function, size_t distance)
{
    return distance == 0 || !call_graph_is_trunk(search->graph, search->view, function);
}

/* Adds the weight of a site to the scores, or with a sign of -1 takes it back. */
static void credit(Search *search, size_t site, double sign)
{
    Ancestry ancestry = ancestry_of(search->view, search->sites.items[site].stack);
    double weight = sign * search->sites.items[site].weight;
    for (size_t distance = 0; distance <= REACH; distance++)
        search->nearest[site][distance] = distance < ancestry.count ? ancestry.functions[distance] : NONE;
    for (size_t distance = 0; distance < ancestry.count; distance++) {
        if (is_credited(search, ancestry.functions[distance], distance))
            search->scores[ancestry.functions[distance]] += weight;
        weight *= DECAY;
    }
}

static bool is_among(const IdVector *functions, FunctionId function)
{
    for (size_t i = 0; functions && i < functions->count; i++)
        if (functions->items[i] == function)
            return true;
    return false;
}

/* Which part of a lead the site is in: the lead itself, or one of its callees. NONE if it is out of reach. */
static FunctionId part_of_lead(const Search *search, size_t site, FunctionId lead)
{
    const FunctionId *nearest = search->nearest[site];
    for (size_t distance = 0; distance <= REACH; distance++)
        if (nearest[distance] == lead && is_credited(search, lead, distance))
            return nearest[distance - (distance > 0)];
    return NONE;
}

/* Appends the sites within its reach that no lead has, and tallies them by part. */
static void gather(const Search *search, FunctionId function, IdVector *sites, Tally *parts)
{
    for (uint32_t i = 0; i < search->sites.count; i++) {
        FunctionId part = search->taken[i] == NONE ? part_of_lead(search, i, function) : NONE;
        if (part != NONE) {
            VECTOR_PUSH(sites, i);
            tally_add(parts, part, search->sites.items[i].weight);
        }
    }
}

/* Whether the function is among the nearest main callers of one that has been named. */
static bool is_above_named(const Search *search, FunctionId function)
{
    for (size_t i = 0; i < search->named.count; i++) {
        FunctionId caller = search->named.items[i];
        for (size_t step = 0; step < CREDITED && caller != NONE && caller != function; step++)
            caller = search->graph->nodes[caller].main_caller;
        if (caller == function)
            return true;
    }
    return false;
}

/* What an earlier place took from beneath the callee still came through it, so there the whole view decides. */
static bool is_mostly_in(const Search *search, FunctionId function, TallyRow part, double left)
{
    const CallNode *callee = &search->graph->nodes[part.key];
    return part.weight >= DISPATCHES * left ||
           (selection_share(&search->view->selection, part.weight) >= LEAST_SHARE && callee->main_caller == function &&
            callee->from_main_caller >= DISPATCHES * search->graph->nodes[function].total &&
            is_above_named(search, (FunctionId)part.key));
}

/* A function whose cost is mostly one callee's only dispatches to it, so the lead is the callee. */
static FunctionId descend(const Search *search, FunctionId function, const IdVector *passed_over, const IdVector *tried)
{
    for (size_t step = 0; step < REACH; step++) {
        IdVector sites = {0};
        Tally parts = {0};
        gather(search, function, &sites, &parts);
        TallyRow top = tally_top(&parts);
        bool dispatches = top.number != NONE && top.key != function &&
                          is_mostly_in(search, function, top, parts.total) &&
                          !is_among(passed_over, (FunctionId)top.key) && !is_among(tried, (FunctionId)top.key);
        tally_release(&parts);
        VECTOR_RELEASE(&sites);
        if (!dispatches)
            break;
        function = (FunctionId)top.key;
    }
    return function;
}

/* Gives the function its sites, which then count for no other, if they make a lead. */
static bool take_sites(Search *search, FunctionId function, uint32_t number)
{
    IdVector sites = {0};
    Tally parts = {0};
    gather(search, function, &sites, &parts);
    bool is_lead = selection_share(&search->view->selection, parts.total) >= LEAST_SHARE &&
                   tally_top(&parts).weight >= LARGEST_PART * parts.total;
    for (size_t i = 0; is_lead && i < sites.count; i++) {
        search->taken[sites.items[i]] = number;
        credit(search, sites.items[i], -1);
    }
    tally_release(&parts);
    VECTOR_RELEASE(&sites);
    return is_lead;
}

/* A lead has its least share within reach, where credit has shrunk only so far. Negative weights could hide it. */
static double least_score(const Search *search)
{
    const Selection *selection = &search->view->selection;
    return selection->metric->type.is_signed ? 0 : LEAST_SHARE * selection->analyzed * pow(DECAY, REACH + 1);
}

static FunctionId find_best(const Search *search, const IdVector *passed_over, const IdVector *tried)
{
    FunctionId best = NONE;
    double least = least_score(search);
    for (FunctionId id = 0; id < search->view->selection.profile->functions.count; id++)
        if (search->scores[id] > (best == NONE ? least : search->scores[best]) && !is_among(passed_over, id) &&
            !is_among(tried, id))
            best = id;
    return best;
}

/* `main` or a test calls everything, so what it spends in libraries says nothing about its own code. */
static bool can_lead(const View *view, SampleId id)
{
    SampleInfo info = view_sample(view, id);
    return info.attribution.site != NONE && !info.context->is_lost && !sample_is_stalled(&info) &&
           (info.context->is_self || !labels_is_driver(view->attributions->contexts.labels, info.attribution.owner));
}

/* Gives the number of each sample's site, or NONE. The caller frees them. */
static uint32_t *list_sites(Search *search, const SampleSet *samples)
{
    const View *view = search->view;
    uint32_t *by_stack = memory_nones(profile_stack_count(view->selection.profile), sizeof *by_stack);
    uint32_t *by_sample = memory_nones(samples->ids.count, sizeof *by_sample);
    for (size_t i = 0; i < samples->ids.count; i++) {
        SampleId id = samples->ids.items[i];
        if (!can_lead(view, id))
            continue;
        StackId site = view->sample_attributions[id].site;
        if (search->sites.items && by_stack[site] != NONE) {
            search->sites.items[by_stack[site]].weight += view->selection.weights[id];
        } else {
            by_stack[site] = (uint32_t)search->sites.count;
            VECTOR_PUSH(&search->sites, (Site){site, view->selection.weights[id]});
        }
        by_sample[i] = by_stack[site];
    }
    memory_free(by_stack);
    return by_sample;
}

void leads_find(Leads *leads, const View *view, const CallGraph *graph, const SampleSet *samples,
                const IdVector *passed_over, size_t most)
{
    Search search = {.view = view, .graph = graph};
    uint32_t *sites_of_samples = list_sites(&search, samples);
    search.taken = memory_nones(search.sites.count, sizeof *search.taken);
    search.nearest = memory_alloc(search.sites.count, sizeof *search.nearest);
    search.scores = memory_zeroed(view->selection.profile->functions.count, sizeof *search.scores);
    for (size_t i = 0; i < search.sites.count; i++)
        credit(&search, i, 1);

    for (size_t i = 0; passed_over && i < passed_over->count; i++)
        VECTOR_PUSH(&search.named, passed_over->items[i]);

    IdVector tried = {0};
    for (uint32_t found = 0; search.sites.count > 0 && found < most && tried.count < MOST_TRIED;) {
        FunctionId best = find_best(&search, passed_over, &tried);
        if (best == NONE)
            break;
        best = descend(&search, best, passed_over, &tried);
        VECTOR_PUSH(&tried, best);
        if (!take_sites(&search, best, found))
            continue;
        uint32_t number = found++;
        VECTOR_PUSH(&search.named, best);
        VECTOR_PUSH(leads, (Lead){.function = best});
        for (size_t i = 0; i < samples->ids.count; i++)
            if (sites_of_samples[i] != NONE && search.taken[sites_of_samples[i]] == number)
                sample_set_add(&VECTOR_LAST(leads).samples, view, samples->ids.items[i]);
    }
    VECTOR_RELEASE(&tried);
    VECTOR_RELEASE(&search.named);
    memory_free(search.scores);
    memory_free(search.nearest);
    memory_free(search.taken);
    memory_free(sites_of_samples);
    VECTOR_RELEASE(&search.sites);
}

void leads_release(Leads *leads)
{
    for (size_t i = 0; i < leads->count; i++)
        sample_set_release(&leads->items[i].samples);
    VECTOR_RELEASE(leads);
}
