/* Timing a command in two folders, pair after pair, until the measurement settles or time runs out. */
#ifndef CMD_RUN_PAIRS_H
#define CMD_RUN_PAIRS_H

#include "cmd/run/sides.h"
#include "compare/measurement.h"

typedef struct {
    double threshold;
    double until_s; /* by process_clock_s */
    bool in_turns;
    bool together; /* however many threads are busy */
} PairOptions;

/* Fails if either side does. The notes gain how the pairs were run. `longest_s` is the time of the longest pair. */
bool pairs_measure(Runner *runner, const Sides *sides, const PairOptions *options, Measurement *measurement,
                   Notes *notes, double *longest_s, Error *error);

#endif
