/* Regular expressions: unanchored PCRE2 over bytes, with a limit on backtracking. */
#ifndef BASE_PATTERN_H
#define BASE_PATTERN_H

#include "base/error.h"
#include "base/slice.h"

typedef struct Pattern Pattern;

/* NULL, with the error set, if the expression is bad. */
Pattern *pattern_new(Slice expression, Error *error);
void pattern_free(Pattern *pattern);

/* A search that passes the backtracking limit does not match. */
bool pattern_matches(Pattern *pattern, Slice text);

/* Of the text that pattern_matches last accepted: the whole match, or a named group (empty if it took no part). */
Slice pattern_match(const Pattern *pattern, Slice text);
Slice pattern_group(const Pattern *pattern, Slice text, const char *name);

/* Deletes every match from the buffer. */
void pattern_delete(Pattern *pattern, Buffer *text);

#endif
