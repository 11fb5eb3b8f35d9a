/* The table of analyzers. */
#ifndef ANALYZERS_ANALYZERS_H
#define ANALYZERS_ANALYZERS_H

#include "analyzers/analyzer.h"

/* In the order that they claim samples. It ends with NULL. */
extern const Analyzer *const ANALYZERS[];

#endif
