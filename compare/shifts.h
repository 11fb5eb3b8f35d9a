/* Where the source was edited, as the two sides' line numbers show it. What lies below an edit moves with it:
 *
 *     start of `total`           base 10   head 10
 *     its call of `tax`          base 14   head 17     three lines were added within `total`
 *     start of `tax`             base 30   head 33
 *     start of `round`           base 41   head 44     none were in `tax`
 *
 * An edit that keeps the number of lines leaves no trace, so this only ever helps to choose among suspects. */
#ifndef COMPARE_SHIFTS_H
#define COMPARE_SHIFTS_H

#include "compare/assignments.h"

/* Of the stretches that a function lies in, the highest counts. */
typedef enum {
    SHIFT_NONE,  /* its lines show no edit, or there are too few to tell */
    SHIFT_ABOVE, /* it may have been edited, but so may the imports at the top of its file */
    SHIFT_NEAR,  /* lines were added or removed in it, or in code beside it that has no samples */
    SHIFT_WITHIN
} Shift;

/* By FunctionKey, for first-party functions of the head. The caller frees it with memory_free. */
Shift *shifts_find(const Assignments sides[SIDE_COUNT], size_t key_count);

#endif
