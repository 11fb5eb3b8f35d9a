/* From what rose to the function and the line to look at. */
#ifndef COMPARE_CHANGE_BLAME_H
#define COMPARE_CHANGE_BLAME_H

#include "analysis/finding.h"
#include "compare/changes.h"
#include "compare/shifts.h"

typedef struct {
    double weight;      /* of the finding's samples */
    FunctionId subject; /* whose cost the change is: the blamed function, or one that it calls more; may be NONE */
} ChangeBlame;

/* Sets the finding's samples, path and blame, in the whole of side `to`. `shifts` may be NULL. */
ChangeBlame change_blame(const ScaledRuns *scaled, const Change *change, SideId to, const Shift *shifts,
                         Finding *finding);

#endif
