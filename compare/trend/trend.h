/* What grows over a series of runs, with the size of their input or with time.
 *
 * The runs are put on one scale (facts.h). Each analyzer then tests every function, with all that it calls and by
 * itself. Where both a line and a step fit, the closer wins. A function that grows is blamed once, without its callers
 * (growths.h), and a library's function only if no first-party one grows with it.
 *
 *     trend_init; trend_add_run for each, in any order; trend_finish; then read it, and trend_release
 *
 * A run's profile is not needed once it has been added. Only a copy of the last is kept, for paths and lines. */
#ifndef COMPARE_TREND_TREND_H
#define COMPARE_TREND_TREND_H

#include "analysis/finding.h"
#include "base/notes.h"
#include "compare/run_matrix.h"

typedef enum { TREND_STEADY, TREND_GROWING, TREND_INCONCLUSIVE } TrendVerdict;

typedef struct {
    NumberVector sizes; /* of each run's input, in the runs' order; empty for a series over time. Borrowed */
    StudyOptions study;
    Confidence min_confidence;
} TrendOptions;

/* What a finding's function cost in each run. */
typedef struct {
    FunctionId function; /* the finding's blame */
    NumberVector costs;  /* as recorded */
    NumberVector levels; /* as tested: over time, shares of a usual run, with traffic and the machine taken out */
} Curve;

/* Must not move. */
typedef struct {
    TrendOptions options;
    Rulebook *book;
    RunMatrix matrix; /* once finished, in order of time or of size */
    bool has_times;   /* every run says when it was recorded */
    Profile last;     /* a copy of the last run, or by size the largest, with the warnings of them all */
    size_t last_added;
    Study *study;      /* of that, once finished */
    StudyList studies; /* holds it */
    FunctionKey *keys; /* by its FunctionId */
    TrendVerdict verdict;
    Buffer summary;    /* a sentence of prose */
    Findings findings; /* largest first. Each costs its excess in the last run */
    VECTOR(Curve) curves;
    size_t accepted;         /* findings that were taken out */
    bool is_incomplete;      /* some input was lost */
    Buffer why_inconclusive; /* prose; empty if the runs can settle it */
    Notes notes;
} Trend;

/* Borrows the rulebook, and what the options point to. */
void trend_init(Trend *trend, Rulebook *book, const TrendOptions *options);
/* Groups are in the order of their numbers. Within one, runs go by the time in them, or else by name. Fails if the run
 * measures something else than the earlier ones. */
bool trend_add_run(Trend *trend, const Profile *profile, uint32_t group, Error *error);
/* Takes what loading had to say of a run, once all have been added. The profile needs only its runs and warnings. */
void trend_add_warnings(Trend *trend, const Profile *profile);
/* Fails if the sizes do not match the runs. */
bool trend_finish(Trend *trend, Error *error);
void trend_release(Trend *trend);

/* Works out the verdict and the summary again, after findings were taken out. */
void trend_conclude(Trend *trend);

const Curve *trend_curve_of(const Trend *trend, const Finding *finding);
const char *trend_verdict_name(TrendVerdict verdict);

/* Appends the sizes of "1000,2000,4000". */
bool trend_parse_sizes(const char *text, NumberVector *sizes, Error *error);

#endif
