/* What rose from one side to the other: the rule of the gate. */
#ifndef COMPARE_CHANGES_H
#define COMPARE_CHANGES_H

#include "compare/scaled_runs.h"

/* Holding this much of a rise is explaining it: sampling error easily accounts for the rest. */
#define MOST_OF_A_RISE 0.8

typedef enum {
    CHANGE_IN_OWNER, /* in an owner's own code and all of its calls */
    CHANGE_IN_CALL,  /* in one of its calls */
    CHANGE_BENEATH,  /* beneath it, over many first-party functions */
    CHANGE_IN_TOTAL  /* everywhere */
} ChangeKind;

/* Calls that markers counted. Counts are means per request, or per run where no markers show requests. */
typedef struct {
    Role kind;
    Buffer shape;
    double from, to;
    double all_from, all_to; /* calls of that kind, of any shape */
    bool per_request;
} CountRise;

typedef struct {
    ChangeKind kind;
    uint32_t owner;
    FunctionKey call;   /* for CHANGE_IN_CALL */
    FunctionKey caller; /* a function above the owner that now leads to it far more, and so is to blame; or NONE */
    Rise rise;
    double call_cost; /* for CHANGE_IN_CALL: what that call alone costs now */
    bool is_sampled;  /* the samples show it */
    bool is_counted;  /* the markers do */
    CountRise count;
} Change;

typedef VECTOR(Change) ChangeList;

typedef struct {
    SideId to;
    ChangeList significant;
    ChangeList offset; /* significant too, but made up for by a fall under the same caller */
    /* The likeliest of the rises that were large enough, but may be noise. Its size is 0 if none was. */
    Change borderline;
} Changes;

/* Without `trust_samples`, only counted calls are tested. */
void changes_init(Changes *changes, const ScaledRuns *scaled, SideId to, bool trust_samples);
void changes_release(Changes *changes);

#endif
