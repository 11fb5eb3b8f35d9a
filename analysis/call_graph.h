/* The calls between first-party functions, with inclusive costs. Closures are folded into their makers, library frames
 * between two functions are passed over, and a dispatcher starts afresh, all as for owners.
 *
 * Recursion counts once a sample: a function's cost, and the call that brought it, are those of its outermost
 * appearance. So the calls into a function never add up to more than its total. */
#ifndef ANALYSIS_CALL_GRAPH_H
#define ANALYSIS_CALL_GRAPH_H

#include "analysis/sample_set.h"

typedef struct {
    double own;             /* in the function and its library calls */
    double total;           /* in that and all the first-party code beneath it */
    FunctionId main_caller; /* that brings the most of the total; or NONE */
    double from_main_caller;
} CallNode;

typedef struct {
    CallNode *nodes;  /* by FunctionId; zero for library code */
    double collector; /* its cost with no owner, which can lie beneath no function */
} CallGraph;

/* Of the samples, or with NULL of the whole view. */
void call_graph_init(CallGraph *graph, const View *view, const SampleSet *samples);
void call_graph_release(CallGraph *graph);

/* The one function that nearly all of this one's cost comes from; or NONE. */
FunctionId call_graph_sole_caller(const CallGraph *graph, FunctionId function);
/* Whether nearly everything but the collector lies beneath the function, so that it is only the way in. */
bool call_graph_is_trunk(const CallGraph *graph, const View *view, FunctionId function);

#endif
