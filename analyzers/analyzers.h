/* The table of analyzers. */
#ifndef ANALYZERS_ANALYZERS_H
#define ANALYZERS_ANALYZERS_H

#include "analyzers/analyzer.h"

/* In the order that they claim samples. It ends with NULL. */
extern const Analyzer *const ANALYZERS[];

/* NULL if there is none with that id. */
const Analyzer *analyzers_find(const char *id);

#endif
