/* The gate's two kinds of finding, described as analyzers are. They have no `check`: the gate makes their findings. */
#ifndef GATE_EXPLANATIONS_H
#define GATE_EXPLANATIONS_H

#include "analyzers/analyzer.h"

extern const Analyzer REGRESSION, BUDGET;

typedef VECTOR(const Analyzer *) AnalyzerList;

/* Appends every analyzer, and then these two. */
void explanations_list(AnalyzerList *analyzers);

#endif
