/* What a function is doing in a sample: the line that it is on, and what it calls there. */
#ifndef ANALYSIS_CALLEES_H
#define ANALYSIS_CALLEES_H

#include "analysis/location.h"
#include "analysis/sample_set.h"

typedef struct {
    StackId site;      /* its deepest appearance, or a closure's; NONE if it is not on the stack, or too far up */
    FunctionId callee; /* a library function, a built-in or a first-party helper; NONE in its own code */
} SampledCall;

SampledCall callees_call_in(const View *view, FunctionId function, SampleId sample);
/* The line that a site is on. V8, which gives columns, credits a closure with the lines of what it inlined. One above
 * the closure's start would pass for its maker's, so the start stands in for it. */
uint32_t callees_line_at(const View *view, StackId site);
/* Appends its callees in these samples, costliest first. */
void callees_rank(const View *view, FunctionId function, const IdVector *samples, TallyRows *callees);
/* Appends the costliest few places in it, in order. */
void callees_list_spots(const Study *study, const View *view, FunctionId function, const IdVector *samples,
                        Spots *spots);

#endif
