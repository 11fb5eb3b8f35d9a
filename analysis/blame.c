#include "analysis/blame.h"

#include <math.h>

#include "analysis/callees.h"

/* A longer path keeps its two ends. */
enum { PATH_OUTER_STEPS = 64, PATH_INNER_STEPS = 192 };

/* Without the source, a line further than this from a function's start is not taken for its own. */
enum { LONGEST_LIKELY_FUNCTION = 150 };
/* Beneath the user's code, the path goes on while a frame holds this much of the cost at the call, or to a driver's
 * wait. */
static const double COSTLY_FRAME = 0.5;

/* A helper with this much of the evidence is worth opening too. */
static const double NOTABLE_HELPER = 0.25;

/* Going down by the heaviest child, for as long as that outweighs stopping. */
static StackId descend(const Attributions *attributions, const float *totals, const float *selves,
                       const StackId *heaviest, StackId root)
{
    StackId stack = root;
    while (heaviest[stack] != NONE && totals[heaviest[stack]] >= selves[stack])
        stack = heaviest[stack];
    StackId site = attribution_of(attributions, stack).site;
    double least = COSTLY_FRAME * totals[site == NONE ? root : site];
    bool is_answer = roles_have(attribution_context(attributions, stack)->beneath.roles, ROLE_DRIVER_WAIT);
    while (stack != site && !is_answer && totals[stack] < least)
        stack = profile_caller(attributions->profile, stack);
    return stack;
}

StackId blame_heaviest_stack(const View *view, const SampleId *samples, size_t count)
{
    const Profile *profile = view->selection.profile;
    size_t stack_count = profile_stack_count(profile);
    /* Shares, in floats: they only steer the walk. */
    float *selves = memory_zeroed(stack_count, sizeof *selves), *totals = memory_zeroed(stack_count, sizeof *totals);
    StackId *heaviest = memory_nones(stack_count, sizeof *heaviest), root = NONE;
    for (size_t i = 0; i < count; i++) {
        StackId stack = view->selection.metric->samples.items[samples[i]].stack;
        if (stack != NONE)
            selves[stack] += (float)selection_share(&view->selection, fabs(view->selection.weights[samples[i]]));
    }
    for (StackId stack = (StackId)stack_count; stack-- > 0;) {
        totals[stack] += selves[stack];
        if (totals[stack] == 0)
            continue;
        StackId caller = profile_caller(profile, stack);
        StackId *best = caller == NONE ? &root : &heaviest[caller];
        if (*best == NONE || totals[stack] >= totals[*best])
            *best = stack;
        if (caller != NONE)
            totals[caller] += totals[stack];
    }
    StackId end = root == NONE ? NONE : descend(view->attributions, totals, selves, heaviest, root);
    memory_free(heaviest);
    memory_free(totals);
    memory_free(selves);
    return end;
}

static void trace_path(Finding *finding, const Study *study, StackId end)
{
    IdVector stacks = {0};
    for (StackId stack = end; stack != NONE; stack = profile_caller(study->profile, stack))
        VECTOR_PUSH(&stacks, stack);
    for (size_t i = stacks.count; i-- > 0;) {
        const Frame *frame = profile_frame_at(study->profile, stacks.items[i]);
        if (attribution_context(&study->attributions, stacks.items[i])->hands_on)
            finding->path_start = finding->path.count;
        if (i < PATH_INNER_STEPS || stacks.count - i <= PATH_OUTER_STEPS)
            VECTOR_PUSH(&finding->path, location_of(study, frame->function, frame->line));
    }
    VECTOR_RELEASE(&stacks);
}

/* The next function of the same file that this one cannot have made as a closure; UINT32_MAX if none is known. */
static uint32_t next_start_line(const Study *study, FunctionId function)
{
    const Function *functions = study->profile->functions.items;
    uint32_t next = UINT32_MAX;
    for (FunctionId id = 0; id < study->profile->functions.count; id++)
        if (functions[id].file == functions[function].file && functions[id].line > functions[function].line &&
            functions[id].line < next && !labels_has_role(&study->labels, id, ROLE_CALLBACK))
            next = functions[id].line;
    return next;
}

LineRange blame_own_lines(const Study *study, FunctionId function)
{
    const Function *row = &study->profile->functions.items[function];
    if (!row->column || !row->line)
        return (LineRange){1, UINT32_MAX};
    uint32_t end = next_start_line(study, function);
    return (LineRange){row->line,
                       end - row->line > LONGEST_LIKELY_FUNCTION ? row->line + LONGEST_LIKELY_FUNCTION : end};
}

/* The line of its own that the function, or a closure of its, is most often on in these samples. */
static uint32_t busiest_line(const Study *study, const View *view, FunctionId function, const IdVector *samples)
{
    LineRange own_lines = blame_own_lines(study, function);
    Tally lines = {0};
    for (size_t i = 0; i < samples->count; i++) {
        StackId site = callees_call_in(view, function, samples->items[i]).site;
        uint32_t line = site == NONE ? 0 : callees_line_at(view, site);
        if (line_range_has(own_lines, line))
            tally_add(&lines, line, fabs(view->selection.weights[samples->items[i]]));
    }
    TallyRow top = tally_top(&lines);
    tally_release(&lines);
    return top.number == NONE ? 0 : (uint32_t)top.key;
}

/* The first-party function other than the blamed one with the most of the tally, if it has much; or NONE. */
static FunctionId notable_helper(const Finding *finding, const Study *study, const TallyRows *rows, double whole)
{
    for (size_t i = 0; i < rows->count && rows->items[i].weight >= NOTABLE_HELPER * whole; i++) {
        FunctionId function = (FunctionId)rows->items[i].key;
        if (function != NONE && function != finding->blame.function && labels_first_party(&study->labels, function))
            return function;
    }
    return NONE;
}

/* One that owns much of the evidence, or else the callee that leads to it. */
static void find_helper(Finding *finding, const Study *study, const View *view, const IdVector *samples)
{
    Tally owners = {0};
    for (size_t i = 0; i < samples->count; i++)
        tally_add(&owners, view->sample_attributions[samples->items[i]].owner,
                  fabs(view->selection.weights[samples->items[i]]));
    TallyRows by_owner = {0}, by_callee = {0};
    tally_rank(&owners, &by_owner);
    callees_rank(view, finding->blame.function, samples, &by_callee);
    FunctionId helper = notable_helper(finding, study, &by_owner, owners.total);
    helper = helper != NONE ? helper : notable_helper(finding, study, &by_callee, owners.total);
    if (helper != NONE) {
        finding->helper = location_of(study, helper, busiest_line(study, view, helper, samples));
        callees_list_spots(study, view, helper, samples, &finding->helper_spots);
    }
    VECTOR_RELEASE(&by_callee);
    VECTOR_RELEASE(&by_owner);
    tally_release(&owners);
}

void blame_locate(Finding *finding, const Study *study, const View *view, FunctionId function, const IdVector *samples)
{
    if (samples->count > 0)
        trace_path(finding, study, blame_heaviest_stack(view, samples->items, samples->count));
    finding->has_blame = function != NONE;
    if (!finding->has_blame)
        return;
    finding->blame = location_of(study, function, busiest_line(study, view, function, samples));
    const IdVector *evidence = finding->samples.count > 0 ? &finding->samples : samples;
    callees_list_spots(study, view, function, evidence, &finding->spots);
    find_helper(finding, study, view, evidence);
}
