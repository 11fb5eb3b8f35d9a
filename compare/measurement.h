/* Two versions of a command, timed in pairs until it is clear whether they differ by the threshold.
 *
 * The intervals are confidence sequences: they hold at every number of pairs at once, so looking after each pair, and
 * stopping as soon as the answer is clear, raises no false alarms. They are of the mean logarithm of the pairs'
 * ratios. A rise fails when it reaches the threshold, its interval is above half of that, and a stricter interval
 * excludes zero. It is unchanged once the interval is within the threshold. */
#ifndef COMPARE_MEASUREMENT_H
#define COMPARE_MEASUREMENT_H

#include "compare/comparison.h"

typedef struct {
    double cpu_s, wall_s;
} Timing;

/* One kind of time. A zeroed one has seen no pair. */
typedef struct {
    double mean, squares;     /* of the logarithms of the pairs' ratios; the squares are about the mean */
    double base_s;            /* of a run, on average */
    double change, low, high; /* as fractions of the base. Too few pairs give -1 to infinity */
    ChangeVerdict verdict;    /* inconclusive until it settles */
    bool is_judged;           /* it has a say in the measurement's verdict */
} Estimate;

/* Start it with measurement_init. */
struct Measurement {
    double threshold;
    bool in_turns; /* wall time is as the clock gave it; otherwise it is processor time and waiting, added up */
    size_t pairs;
    Estimate cpu, wall;
    ChangeVerdict verdict; /* if no more pairs were to come */
    bool is_settled;       /* more pairs would not change it */

    /* For the report, set by whoever measures. All are borrowed. */
    const char *names[SIDE_COUNT];
    bool head_is_checkout;     /* its name is then plain words, and no ref or folder */
    const char *why_unsettled; /* prose */
    const Notes *notes;
};

void measurement_init(Measurement *measurement, double threshold, bool in_turns);
void measurement_add(Measurement *measurement, Timing base, Timing head);

/* The kind of time that the verdict is about: wall time only if processor time does not account for it. */
const Estimate *measurement_decisive(const Measurement *measurement);

static inline double estimate_head_s(const Estimate *estimate)
{
    return estimate->base_s * (1 + estimate->change);
}

#endif
