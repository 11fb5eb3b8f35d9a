#include "analysis/attribution.h"

/* How many first-party frames a search for a maker or a caller climbs. It keeps deep recursion linear. */
enum { LONGEST_CLIMB = 32 };

/* "render" of "app.(*Page).render" and of "Page#render". */
static Slice last_word(Slice name)
{
    size_t start = name.size;
    while (start > 0 && !strchr(".#:/ ", name.data[start - 1]))
        start--;
    return slice_from(name, start);
}

static bool could_have_made(const Labels *labels, FunctionId maker, FunctionId closure)
{
    const Profile *profile = labels->profile;
    const Function *outer = &profile->functions.items[maker], *inner = &profile->functions.items[closure];
    if (outer->file != inner->file)
        return false;
    if (labels_has_role(labels, closure, ROLE_CALLBACK))
        return !inner->line || outer->line <= inner->line;
    Slice word = last_word(profile_function_name(profile, maker));
    return word.size > 0 && slice_find(profile_function_name(profile, closure), word) != NOT_FOUND;
}

/* The nearest caller that could have made the closure. Where start lines are known, the one that starts last: a helper
 * further up the file may be calling it back. */
static FunctionId find_maker(const Attributions *attributions, StackId above, FunctionId closure)
{
    const Labels *labels = attributions->contexts.labels;
    const Function *functions = attributions->profile->functions.items;
    FunctionId best = NONE;
    for (size_t climbed = 0; above != NONE && climbed < LONGEST_CLIMB; climbed++) {
        FunctionId maker = attribution_owner(attributions, above);
        if (could_have_made(labels, maker, closure) && (best == NONE || functions[maker].line > functions[best].line))
            best = maker;
        if (best != NONE && !(functions[closure].line && labels_has_role(labels, closure, ROLE_CALLBACK)))
            break;
        above = attribution_site_above(attributions, above);
    }
    return best == NONE ? closure : best;
}

void attributions_init(Attributions *attributions, const Labels *labels, const TrieVisit *depth_first)
{
    const Profile *profile = labels->profile;
    attributions->profile = profile;
    attributions->stacks = memory_alloc(profile_stack_count(profile), sizeof *attributions->stacks);
    attributions->links = memory_alloc(profile_stack_count(profile), sizeof *attributions->links);
    attributions->depth_first = depth_first;
    contexts_init(&attributions->contexts, labels);
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
        profile_look_ahead(profile, stack, attributions->stacks, sizeof *attributions->stacks);
        Attribution attribution = attribution_of(attributions, profile_caller(profile, stack));
        StackId above = attribution.site;
        FunctionId function = profile_function_at(profile, stack);
        attribution.context = contexts_step(&attributions->contexts, attribution.context, function);
        const Context *context = &attributions->contexts.contexts.items[attribution.context];
        if (context->owns) {
            bool is_closure = context->passing.roles & (ROLE_BIT(ROLE_CLOSURE) | ROLE_BIT(ROLE_CALLBACK));
            attribution.owner = is_closure ? find_maker(attributions, attribution.site, function) : function;
            attribution.site = stack;
            attribution.callee = NONE;
        } else if (context->hands_on) {
            attribution.site = attribution.owner = attribution.callee = NONE;
        } else if (attribution.callee == NONE && attribution.site != NONE) {
            attribution.callee = function;
        }
        attributions->stacks[stack] = attribution;
        attributions->links[stack] = (SiteLink){above, attribution.owner};
    }
}

void attributions_release(Attributions *attributions)
{
    contexts_release(&attributions->contexts);
    memory_free(attributions->stacks);
    memory_free(attributions->links);
    *attributions = (Attributions){0};
}

StackId attribution_calling_site(const Attributions *attributions, StackId site)
{
    FunctionId owner = attribution_owner(attributions, site);
    for (size_t climbed = 0; site != NONE && climbed < LONGEST_CLIMB; climbed++) {
        site = attribution_site_above(attributions, site);
        if (attribution_owner(attributions, site) != owner)
            return site;
    }
    return NONE;
}
