#include "analysis/packages.h"

#include "base/tables/tally.h"

/* Smaller rows were of no use to those who read the page. */
static const double LEAST_SHARE = 0.03;
enum { MOST_ROWS = 5 };

/* A rule of a plug-in keeps what it spends in the plug-in's shared code. */
static bool is_part_of(Slice part, Slice whole)
{
    return whole.size > 0 && slice_equal(slice_head(part, whole.size), whole) &&
           slice_starts(slice_from(part, whole.size), "/");
}

/* By StackId: the deepest function that has a name, or with `first_party_ends` the deepest beneath the user's code. */
static FunctionId *find_deepest(const Labels *labels, const Slice *names, bool first_party_ends)
{
    const Profile *profile = labels->profile;
    FunctionId *deepest = memory_alloc(profile_stack_count(profile), sizeof *deepest);
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
        profile_look_ahead(profile, stack, deepest, sizeof *deepest);
        StackId caller = profile_caller(profile, stack);
        FunctionId function = profile_function_at(profile, stack);
        bool is_ended = caller == NONE || (first_party_ends && labels_first_party(labels, function));
        FunctionId outer = is_ended ? NONE : deepest[caller];
        bool is_new = names[function].data && (outer == NONE || !is_part_of(names[outer], names[function]));
        deepest[stack] = is_new ? function : outer;
    }
    return deepest;
}

/* By FunctionId. The data is NULL for what is no dependency. */
static Slice *name_packages(const Labels *labels)
{
    Slice *names = memory_zeroed(labels->profile->functions.count, sizeof *names);
    for (FunctionId id = 0; id < labels->profile->functions.count; id++) {
        const Label *label = &labels->functions[id];
        Slice module = slice_base_name(profile_string(labels->profile, labels->profile->functions.items[id].module));
        if (label->origin == ORIGIN_DEPENDENCY)
            names[id] = label->package.size ? label->package : module.size ? module : slice_of("");
    }
    return names;
}

static Slice name_plugin(const Labels *labels, FunctionId function)
{
    const PackList *packs = &labels->packs[labels->functions[function].runtime];
    Slice file = profile_function_file(labels->profile, function);
    Slice subject = slice_base_name(file).size < file.size ? file : profile_function_name(labels->profile, function);
    for (size_t i = packs->count; i-- > 0;)
        for (size_t j = 0; j < packs->items[i]->plugins.count; j++)
            if (pattern_matches(packs->items[i]->plugins.items[j], subject))
                return pattern_group(packs->items[i]->plugins.items[j], subject, "name");
    return (Slice){0};
}

FunctionId *packages_innermost(const Labels *labels)
{
    Slice *names = name_packages(labels);
    FunctionId *innermost = find_deepest(labels, names, true);
    memory_free(names);
    return innermost;
}

/* Frees the names. */
static void rank(const View *view, Slice *names, bool first_party_ends, NamedCosts *costs)
{
    FunctionId *deepest = find_deepest(view->attributions->contexts.labels, names, first_party_ends);
    StringTable distinct = {0};
    IdVector examples = {0}; /* numbered like the names: a function that has it */
    Tally tally = {0};
    for (SampleId id = 0; id < view_sample_count(view); id++) {
        StackId stack = view->selection.metric->samples.items[id].stack;
        FunctionId function = stack == NONE ? NONE : deepest[stack];
        if (function == NONE || names[function].size == 0 || view->selection.weights[id] == 0)
            continue;
        if (tally_add(&tally, string_table_add(&distinct, names[function]), view->selection.weights[id]) >=
            examples.count)
            VECTOR_PUSH(&examples, function);
    }
    TallyRows rows = {0};
    tally_rank(&tally, &rows);
    for (size_t i = 0; i < rows.count && i < MOST_ROWS && examples.items; i++)
        if (selection_share(&view->selection, rows.items[i].weight) >= LEAST_SHARE)
            VECTOR_PUSH(costs, (NamedCost){names[examples.items[rows.items[i].number]], rows.items[i].weight});
    VECTOR_RELEASE(&rows);
    tally_release(&tally);
    VECTOR_RELEASE(&examples);
    string_table_release(&distinct);
    memory_free(deepest);
    memory_free(names);
}

void packages_rank(const View *view, NamedCosts *packages)
{
    rank(view, name_packages(view->attributions->contexts.labels), true, packages);
}

void packages_rank_plugins(const View *view, NamedCosts *plugins)
{
    const Labels *labels = view->attributions->contexts.labels;
    Slice *names = memory_zeroed(labels->profile->functions.count, sizeof *names);
    for (FunctionId id = 0; id < labels->profile->functions.count; id++)
        if (labels->functions[id].origin == ORIGIN_DEPENDENCY)
            names[id] = name_plugin(labels, id);
    rank(view, names, false, plugins);
}
