#include "analysis/callees.h"

#include <math.h>

/* Sites looked at above a sample. It keeps deep recursion linear. */
enum { LONGEST_CLIMB = 256 };
/* More places than a quotation has room to mark. */
enum { MOST_SPOTS = 32 };

SampledCall callees_call_in(const View *view, FunctionId function, SampleId sample)
{
    SampledCall call = {view->sample_attributions[sample].site, view->sample_attributions[sample].callee};
    for (size_t climbed = 0; call.site != NONE && climbed < LONGEST_CLIMB; climbed++) {
        FunctionId owner = attribution_owner(view->attributions, call.site);
        if (owner == function)
            return call;
        call = (SampledCall){attribution_site_above(view->attributions, call.site), owner};
    }
    return (SampledCall){NONE, NONE};
}

uint32_t callees_line_at(const View *view, StackId site)
{
    const Profile *profile = view->selection.profile;
    const Frame *frame = profile_frame_at(profile, site);
    const Function *function = &profile->functions.items[frame->function];
    bool is_closure = frame->function != attribution_owner(view->attributions, site);
    bool is_above = frame->line > 0 && frame->line < function->line;
    return is_closure && function->column && is_above ? function->line : frame->line;
}

void callees_rank(const View *view, FunctionId function, const IdVector *samples, TallyRows *callees)
{
    Tally tally = {0};
    for (size_t i = 0; i < samples->count; i++) {
        FunctionId callee = callees_call_in(view, function, samples->items[i]).callee;
        if (callee != NONE && !labels_behaviour(view->attributions->contexts.labels, callee)->kernel)
            tally_add(&tally, callee, fabs(view->selection.weights[samples->items[i]]));
    }
    tally_rank(&tally, callees);
    tally_release(&tally);
}

void callees_list_spots(const Study *study, const View *view, FunctionId function, const IdVector *samples,
                        Spots *spots)
{
    Tally tally = {0};
    for (size_t i = 0; i < samples->count; i++) {
        SampledCall call = callees_call_in(view, function, samples->items[i]);
        if (call.site != NONE)
            tally_add(&tally, id_pair(callees_line_at(view, call.site), call.callee),
                      fabs(view->selection.weights[samples->items[i]]));
    }
    TallyRows rows = {0};
    tally_rank(&tally, &rows);
    for (size_t i = 0; i < rows.count && i < MOST_SPOTS; i++) {
        FunctionId callee = (FunctionId)rows.items[i].key;
        VECTOR_PUSH(spots, (Spot){(uint32_t)(rows.items[i].key >> 32),
                                  callee == NONE ? (Location){.function = NONE} : location_of(study, callee, 0),
                                  selection_share(&view->selection, rows.items[i].weight)});
    }
    VECTOR_RELEASE(&rows);
    tally_release(&tally);
}
