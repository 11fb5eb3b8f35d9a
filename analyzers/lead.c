#include "analyzers/lead.h"

#include "analysis/leads.h"
#include "analyzers/driver/work.h"

/* Findings and leads together fill this many places. On real bugs, a fourth rarely held the fix. */
enum { PLACES = 3 };

void lead_propose(const Facts *facts, const SampleSet *rest, const IdVector *blamed, Candidates *candidates)
{
    Leads leads = {0};
    leads_find(&leads, facts->view, &facts->graph, rest, blamed, PLACES);
    for (size_t i = 0; i < leads.count; i++) {
        Lead *lead = &leads.items[i];
        if (blamed->count + i >= PLACES && facts_share(facts, lead->samples.cost) < NOTABLE_LEAD_SHARE)
            continue;
        Candidate *candidate = candidates_add(candidates, lead->function, "Lead");
        candidate->finding.class = CLASS_LEAD;
        candidate->finding.basis = "its place in the call graph";
        candidate->evidence = lead->samples;
        lead->samples = (SampleSet){0};
        work_describe(candidate, facts);
    }
    leads_release(&leads);
}

const Analyzer LEAD = {
    .id = "lead",
    .text =
        {
            .summary = "Where to look when no rule names a cause; it is not a finding, and never fails a gate",
            .finds = "The functions of yours with the most cost in or just beneath them, from 5%, among the samples "
                     "that no finding explains. Each call between a function and a sample counts for 0.7. When none of "
                     "the code is yours, the libraries stand in for it.",
            .costs = "Real bugs are often spread over a function's helpers, so that none of them is a hotspot.",
            .example = "A parser rule with 28%: 6% in itself, and the rest in three small helpers.",
            .fix = "Read the quoted lines, then go up the chain: the fix is often in the loop that makes the calls.",
            .wrong = "Every program has a costliest place, and it may be the work that the program is for.",
        },
};
