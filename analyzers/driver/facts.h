/* What every analyzer may read about one view. It is the same for all of them, whatever the others have found. */
#ifndef ANALYZERS_DRIVER_FACTS_H
#define ANALYZERS_DRIVER_FACTS_H

#include "analysis/call_graph.h"
#include "analysis/calls/call_sites.h"
#include "analysis/finding.h"

/* What the user says of the traffic that was recorded; 0 where they did not. */
typedef struct {
    double requests, latency_ns;
} Traffic;

typedef struct {
    const Study *study;
    const Labels *labels;
    const View *view;
    const Selection *selection;
    bool is_chosen;                /* the view is the one that the user chose, not another metric of the same file */
    const View *views[KIND_COUNT]; /* of every kind in the file, this one included; NULL where there is none */
    Traffic traffic;
    Owners owners;
    CallGraph graph;
    TracedCalls traced;
    CallSites calls;
    bool has_notable_lead; /* known only to the analyzers that need no faults, which run last */
} Facts;

/* The facts of each kind of metric in a study's file, so that a lock problem in a CPU recording is found without a
 * flag. It borrows the study, and must not move. */
typedef struct {
    Facts items[KIND_COUNT]; /* the chosen metric's first */
    View other_views[KIND_COUNT];
    size_t count;
} StudyFacts;

void study_facts_init(StudyFacts *all, const Study *study, Traffic traffic);
void study_facts_release(StudyFacts *all);

/* Of the chosen view alone, and without its calls. */
void facts_init(Facts *facts, const Study *study);
void facts_release(Facts *facts);

static inline double facts_share(const Facts *facts, double weight)
{
    return selection_share(facts->selection, weight);
}

/* The owners with at least this share, which are the first so many of facts->owners.ranked. */
size_t facts_count_owners(const Facts *facts, double least_share);

/* For cannot_check and cannot_rule_out. */
const char *facts_need_time(const Facts *facts);
const char *facts_need_samples(const Facts *facts);
const char *facts_need_waits(const Facts *facts);

/* Whether the file has enough allocation samples to believe, and they come fast enough to matter. */
bool facts_allocate_briskly(const Facts *facts);
/* Whether those must speak for the time too, because the chosen metric is not time or has too few samples. */
bool facts_rest_on_allocation(const Facts *facts);

/* By the runtime's own count; 0 if it kept none. */
double exceptions_per_second(const Profile *profile);

/* `high` when the share is overwhelming even after its margin of error, else `medium`. */
Confidence facts_confidence_in(const Facts *facts, double weight);

#endif
