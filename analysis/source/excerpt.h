/* Lines quoted from one function. Each line has a depth, so that a writer with little room prints the essential ones
 * and one with more prints what is around them. A zeroed excerpt is empty. */
#ifndef ANALYSIS_SOURCE_EXCERPT_H
#define ANALYSIS_SOURCE_EXCERPT_H

#include "base/buffer.h"
#include "base/vector.h"

typedef enum {
    DEPTH_NONE,
    DEPTH_ESSENTIAL, /* the costly lines, their loops, and the function's first line */
    DEPTH_NEAR,      /* a line or two around those */
    DEPTH_WIDE,      /* what an engineer would see on opening the file */
    DEPTH_ALL
} QuoteDepth;

typedef enum {
    QUOTE_OF_BLAME,
    QUOTE_OF_HELPER,
    QUOTE_OF_CALLER,    /* that brings most of the cost */
    QUOTE_OF_ONE_CALLER /* the busiest, where none does */
} QuoteRole;

typedef struct {
    uint32_t number;
    QuoteDepth depth;
    bool is_marked; /* it is costly, or the call */
    double share;   /* of the view; 0 if not known */
    Buffer text;    /* clean, cut to a sane width, and without the excerpt's common indentation */
} QuotedLine;

typedef struct {
    Buffer path; /* relative to the checkout */
    QuoteRole role;
    uint32_t line;            /* the main one */
    VECTOR(QuotedLine) lines; /* in order, with gaps */
} Excerpt;

/* Appends the lines down to a depth, numbered, with marks and shares: "> 13  total += price  <- 41%". */
void excerpt_number_lines(const Excerpt *excerpt, QuoteDepth depth, Buffer *lines);
void excerpt_release(Excerpt *excerpt);

#endif
