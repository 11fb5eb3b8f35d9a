/* Who owns each stack. The owner is the deepest first-party function, with closures folded into the function that made
 * them. This is worked out once, for analyzers and the gate alike.
 *
 *     Server#dispatch > Cart#total > Array#each > block in total > Money#format > String#%
 *                       ^ owner                   ^ site           ^ callee */
#ifndef ANALYSIS_ATTRIBUTION_H
#define ANALYSIS_ATTRIBUTION_H

#include "rules/context.h"

typedef struct {
    ContextId context;
    StackId site;      /* the stack down to the deepest first-party frame, whose line is the call's; or NONE */
    FunctionId owner;  /* NONE when the site is */
    FunctionId callee; /* the function just beneath the site; NONE if there is none */
} Attribution;

/* All that a climb from site to site reads. It is kept apart because such climbs mostly wait for memory. */
typedef struct {
    StackId above;    /* the caller's site */
    FunctionId owner; /* as in the Attribution */
} SiteLink;

typedef struct {
    const Profile *profile;
    Contexts contexts;
    Attribution *stacks;
    SiteLink *links;              /* by StackId too */
    const TrieVisit *depth_first; /* the profile's stacks */
} Attributions;

/* Borrows the labels, and the order of their profile's stacks. */
void attributions_init(Attributions *attributions, const Labels *labels, const TrieVisit *depth_first);
void attributions_release(Attributions *attributions);

/* These take NONE, the stack with no frames, too. */
static inline Attribution attribution_of(const Attributions *attributions, StackId stack)
{
    return stack == NONE ? (Attribution){EMPTY_CONTEXT, NONE, NONE, NONE} : attributions->stacks[stack];
}

static inline const Context *attribution_context(const Attributions *attributions, StackId stack)
{
    return &attributions->contexts.contexts.items[attribution_of(attributions, stack).context];
}

/* The next site up from a site, within the same request; or NONE. */
static inline StackId attribution_site_above(const Attributions *attributions, StackId site)
{
    return attributions->links[site].above;
}

static inline FunctionId attribution_owner(const Attributions *attributions, StackId stack)
{
    return stack == NONE ? NONE : attributions->links[stack].owner;
}

/* The nearest site above that has another owner: where this one was called from. NONE if there is none nearby. */
StackId attribution_calling_site(const Attributions *attributions, StackId site);

#endif
