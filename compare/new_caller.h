/* A function that got costlier only because it is now reached from somewhere new is not the code that changed.
 *
 *     base:  export > serialize > escape      the rise is in `escape`, and the new caller is `checkout`
 *     head:  export > serialize > escape
 *            checkout > serialize > escape */
#ifndef COMPARE_NEW_CALLER_H
#define COMPARE_NEW_CALLER_H

#include "compare/changes.h"

/* The nearest function above the change's owner that brings most of its rise, and brought next to none of its cost
 * before; or NONE. */
FunctionKey new_caller_find(const ScaledRuns *scaled, SideId to, const Change *change);

#endif
