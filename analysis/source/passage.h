/* Chooses which lines of a function to quote: the costly ones, the loops around them, and what stands nearby. */
#ifndef ANALYSIS_SOURCE_PASSAGE_H
#define ANALYSIS_SOURCE_PASSAGE_H

#include "analysis/source/definition.h"
#include "analysis/source/excerpt.h"

typedef struct {
    uint32_t line;
    double share; /* 0 for one of several lines that may have made a call */
    double weight;
} CostlyLine;

typedef struct {
    Definition definition;
    const PackList *packs;
    VECTOR(CostlyLine) costly; /* within the function, costliest first */
    double unplaced;           /* the share in its own code on no known line */
} Passage;

/* Finds the function and its costly lines. A spot with no line is placed by its callee's name. A line outside the
 * function, which an inlined callee leaves, is dropped. Release the passage either way. */
DefinitionResult passage_init(Passage *passage, Checkout *checkout, const Location *function, const Spots *spots);
void passage_release(Passage *passage);

/* Whether the line opens a loop, or lies in one within the function. */
bool passage_is_in_loop(const Passage *passage, uint32_t line);
/* Whether the line is among the costliest, which a quote marks. */
bool passage_marks(const Passage *passage, uint32_t line);
/* No line is quoted at less than `least_depth`. */
Excerpt passage_quote(const Passage *passage, QuoteRole role, QuoteDepth least_depth);

#endif
