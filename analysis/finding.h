/* A finding: all that a writer needs, and nothing of how it was reached. Sentences are prose (base/prose.h).
 * A finding owns its buffers and vectors, and borrows names from its profile. */
#ifndef ANALYSIS_FINDING_H
#define ANALYSIS_FINDING_H

#include "analysis/location.h"
#include "analysis/source/excerpt.h"

typedef enum { CONFIDENCE_LOW, CONFIDENCE_MEDIUM, CONFIDENCE_HIGH, CONFIDENCE_COUNT } Confidence;

extern const char *const CONFIDENCE_NAMES[CONFIDENCE_COUNT];

typedef struct {
    const char *metric;
    Unit unit;
    double value, share, margin;
    double best_speedup; /* 0 unless the metric is time and the share is below 1 */
    bool is_change;      /* between two sides: the value is head less base, and the share is of the base's total */
    double base, head;
} FindingCost;

/* A fact for scripts. Keys are permanent string constants. */
typedef struct {
    const char *key;
    enum { EVIDENCE_NUMBER, EVIDENCE_TEXT, EVIDENCE_BOOLEAN } type;
    double number; /* a boolean is 0 or 1 */
    Buffer text;
} Evidence;

/* A fact for people: "Query", "Note". */
typedef struct {
    const char *label;
    Buffer prose;
} Remark;

/* The label of a remark that holds for every function of the runtime. The source, once quoted, says more. */
#define REMARK_ON_RUNTIME "Note"
/* Of one that holds for every function of a package. */
#define REMARK_ON_OWNERSHIP "Whose code"

typedef enum {
    CLASS_FAULT,     /* something to fix in the program */
    CLASS_LEAD,      /* where to look, when no rule names a fault: it changes no verdict and fails no gate */
    CLASS_ADVICE,    /* no fault: alone, it leaves the verdict healthy */
    CLASS_CAVEAT,    /* a fault in the recording that the rest survives */
    CLASS_UNDERMINES /* a fault in the recording that makes the verdict inconclusive */
} FindingClass;

typedef struct {
    const char *analyzer; /* its id */
    Buffer id;            /* analysis/finding_id.h sets these three */
    IdVector aliases;     /* the hashes of every id that covers it */
    Buffer pattern;       /* what tells it from another problem of the same analyzer and function */
    VECTOR(Slice)
    other_patterns; /* that it may have in another run, or had in a release; borrowed until it has its id */
    FindingClass class;
    const char *title; /* a few words: "N+1 query"; a string constant */
    Buffer message;    /* what is wrong, where, and what it costs */
    Buffer advice;
    VECTOR(Remark) remarks;
    VECTOR(Evidence) evidence;
    Strategy strategy;
    Confidence confidence;
    const char *remedy;     /* for what undermines a recording, if that is not to "record again"; a string constant */
    const char *basis;      /* what the confidence rests on: "SQL markers"; a string constant, or NULL */
    FindingCost cost;       /* of its evidence: what its fix would remove */
    FindingCost owner_cost; /* of all that the blamed function owns; its metric is NULL if that is not known */
    bool is_plain;          /* it says where the cost is, but names no cause */
    bool is_one_line; /* it is about the blamed line alone; the function's other lines have findings of their own */
    bool is_fatal;    /* the program hangs, so it is believed, and comes first, whatever it costs */
    bool has_blame;
    Location blame;
    Spots spots;     /* where in the blamed function the evidence is, costliest first */
    Location helper; /* a first-party function beneath it that has much of the evidence, if `helper_spots` has any */
    Spots helper_spots;
    const Waste *waste;      /* the rule that the advice is from; may be NULL */
    VECTOR(Excerpt) quotes;  /* analysis/source/quote.h fills these in; the blamed function's is first */
    bool may_grow;           /* it looks like a scan or copy in a loop, and says how to prove that */
    bool has_broad_advice;   /* for a whole kind of work, so that a line of source may say better */
    Locations path;          /* from the outermost frame to the costly one */
    size_t path_start;       /* its first step within the request; the steps before are the server */
    Locations chain;         /* the first-party functions that nearly all of its cost comes through, outermost first */
    Locations callers;       /* that bring most of its cost, innermost first, each at the line of its call */
    Location busiest_caller; /* where no caller brings most, the one that brings much, if its share is not 0 */
    double busiest_caller_share;
    size_t section;      /* which study it is about */
    Measure measure;     /* and which of its metrics */
    IdVector samples;    /* its evidence, in that metric */
    double unowned_part; /* if not 0, those of them that have no owner count for only this part of their weight */
    Buffer verify;       /* the subcommand that shows it, quoted for a shell; empty if `show` takes its id */
    bool fails;          /* it fails the gate */
} Finding;

typedef VECTOR(Finding) Findings;

void finding_release(Finding *finding);
void findings_release(Findings *findings);

static inline bool finding_is_about_code(const Finding *finding)
{
    return finding->class == CLASS_FAULT || finding->class == CLASS_LEAD;
}

/* What one of its samples adds to its cost. */
double finding_weight_of(const Finding *finding, const View *view, SampleId id);

void finding_add_number(Finding *finding, const char *key, double number);
void finding_add_boolean(Finding *finding, const char *key, bool value);
void finding_add_text(Finding *finding, const char *key, Slice text);
/* Returns the new detail's prose to add to, until the next is added. */
Buffer *finding_add_remark(Finding *finding, const char *label);

/* Ends its remarks with the command that would prove it quadratic. Only the first call does anything. */
void finding_suggest_trend(Finding *finding);

/* For findings that `show` cannot make again: it is given this function instead. With no name, `top` has to do. */
void finding_verify_by_name(Finding *finding, Slice name);

/* Appends "739 ms, 47% ± 2". */
void finding_cost_describe(const FindingCost *cost, Buffer *prose);
FindingCost finding_cost_of(const View *view, double value);

#endif
