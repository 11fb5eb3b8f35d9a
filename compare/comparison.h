/* Runs from before and after a change, compared: what got costlier, what got cheaper, and how sure that is.
 *
 * 1. Matching (assignments.h). Functions match by name, without lines or generated suffixes. Namesakes are told apart
 *    by their template arguments and the end of their paths. An owner's cost is split by what it calls, and a
 *    dependency's new function is a call of its own, however deep.
 * 2. Stalls (stalls.h) are left out, unless every run of that side has one.
 * 3. Speed (speeds.h). Each run is divided by its own. Nothing beneath the function whose share moved most is a
 *    reference. A live heap is compared as it is, and so is everything with --absolute.
 * 4. Noise (scaled_runs.h). A rise must reach the threshold and be significant, for a function, one of its calls, or
 *    all beneath it. The error covers sampling and the usual wander between runs. It narrows when a side's own runs
 *    agree, and widens when they spread.
 * 5. Uncertain speed (drift.c). When the head ran faster, a function must also stand out without the correction, or a
 *    fixed wait on a fast machine would fail. When it ran slower by wall time, half as much again is allowed, since a
 *    busy machine is uneven. Both are waived for a difference that a side's own runs cover, that markers show to be
 *    more or fewer requests, or that is even, is more than machines differ by, and spares no call.
 *    A head that is slower than machines differ by, and unevenly, cannot be called unchanged.
 * 6. Trades (changes.h). A rise passes when as much was saved under the same caller. Under `main`, the program must be
 *    clearly faster.
 * 7. Counts (counts.h). One shape of call, and all calls of its kind, must both have risen in every run.
 * 8. Blame (change_blame.h) goes to the common caller of functions that rose together; else to the deepest first-party
 *    function that holds most of the rise. It moves to a lesser caller that brings most of it, or to a new one further
 *    up (new_caller.h). A rise in a dependency names the package. With --changed, blame moves to an edited function
 *    that brings enough of the rise, unless that is the whole program, and regressions in edited code are listed first.
 *    Without, it may move to a caller whose lines shifted (shifts.h). */
#ifndef COMPARE_COMPARISON_H
#define COMPARE_COMPARISON_H

#include "analyzers/driver/diagnosis.h"
#include "base/notes.h"
#include "compare/scaled_runs.h"

typedef enum { CHANGE_UNCHANGED, CHANGE_REGRESSED, CHANGE_IMPROVED, CHANGE_INCONCLUSIVE } ChangeVerdict;

typedef struct Measurement Measurement; /* compare/measurement.h */

/* What the sides really cost, where something steadier than a profiler has measured that. */
typedef struct {
    double totals_ns[SIDE_COUNT];   /* of one run; 0 if they were not measured */
    bool differ;                    /* the measurement shows a change that matters */
    bool is_unseen;                 /* that change is in waiting, which the profiles do not hold */
    const Measurement *measurement; /* that these are from; may be NULL */
} MeasuredTotals;

typedef struct {
    double threshold; /* the smallest rise that fails, as a share of the base */
    bool absolute;    /* do not correct for the machine's speed or a run's length */
    DiagnosisOptions diagnosis;
    const ChangedCode *changed; /* what blame prefers, borrowed; may be NULL */
    /* Each side's runs are scaled to these, and they decide the verdict: if they differ there is a finding, which names
     * the likeliest function however small the change; if not, only calls that markers counted can make one. */
    MeasuredTotals measured;
} ComparisonOptions;

/* A function whose own cost moved, by too little to tell from noise. Costs are shares of the base. */
typedef struct {
    Location location; /* in the head */
    double base, head;
} Mover;

typedef struct {
    StudyList runs; /* a study of each, borrowed */
    /* By run. A weight times its run's factor is a share of the base's mean total, with the machine's speed, the run's
     * length and its sampling rate taken out. A side's cost is the mean of that over its runs. */
    NumberVector factors;
    Study *whole;        /* all of the runs merged; the run itself if there is only one */
    FunctionKey *keys;   /* by the whole's FunctionId */
    Diagnosis diagnosis; /* of the whole */
    StudyList wholes;    /* holds `whole`, for the diagnosis */
    Profile merged;      /* what `whole` studies, if there are several runs */
} Side;

/* Must not move. */
typedef struct {
    Side sides[SIDE_COUNT];
    RunMatrix matrix; /* the base's runs, then the head's */
    ComparisonOptions options;
    ChangeVerdict verdict;
    Buffer summary; /* a sentence or two of prose */
    /* Largest first. Each cost is a change. A finding's section is the SideId whose `whole` its locations and samples
     * belong to: the head for a regression, the base for an improvement. */
    Findings regressions, improvements;
    IdVector gone;    /* faults in the base's diagnosis that the head does not have, as indexes into its findings */
    IdVector arrived; /* the reverse, in ascending order */
    size_t accepted;  /* regressions that were taken out */
    double drift;     /* what most functions cost in the head, as a multiple of the base; 0 if the units differ */
    /* The smallest rises that would have failed nine times in ten, as shares of the base: a new call, and more of the
     * same work in the costliest function. The second is 0 if no such rise could have. */
    double detectable, detectable_growth;
    VECTOR(Mover) movers;    /* largest first; only if nothing is significant */
    Buffer totals_remark;    /* prose for the summary, if the totals differ strikingly and nothing accounts for it */
    Buffer why_inconclusive; /* prose: why the recordings cannot settle it; empty if they can */
    Notes notes;             /* what was corrected for, what could have been seen, and what more runs would settle */
} Comparison;

/* Borrows the studies, one for each run, and the rulebook. Fails if they do not measure the same thing. Release the
 * comparison either way. */
bool comparison_init(Comparison *comparison, const StudyList runs[SIDE_COUNT], Rulebook *book,
                     const ComparisonOptions *options, Error *error);
void comparison_release(Comparison *comparison);

/* Works out the verdict and the summary again, after regressions were taken out. */
void comparison_conclude(Comparison *comparison);

extern const char *const SIDE_NAMES[SIDE_COUNT];

/* "flamelint diff", or "flamelint compare". */
static inline const char *comparison_job(const Comparison *comparison)
{
    return comparison->options.measured.measurement ? "flamelint compare" : "flamelint diff";
}

const char *change_verdict_name(ChangeVerdict verdict);

#endif
