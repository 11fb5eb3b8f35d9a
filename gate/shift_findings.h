/* From what rose to findings: whom to blame, what kind of problem it is, and the words for it. */
#ifndef GATE_SHIFT_FINDINGS_H
#define GATE_SHIFT_FINDINGS_H

#include "gate/comparison.h"
#include "gate/shifts.h"

/* Appends one for each shift, largest first, and those that blame no one last. */
void shift_findings_add(const Comparison *comparison, const Trial *trial, const Shifts *shifts, Findings *findings);

#endif
