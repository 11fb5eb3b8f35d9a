/* Shows a finding in the user's source: the costly lines, a helper that has much of the cost, and the calls on the way.
 * Source adds a cause and advice, and corrects a line. It never makes a finding, or changes its cost or its id. */
#ifndef ANALYSIS_SOURCE_QUOTE_H
#define ANALYSIS_SOURCE_QUOTE_H

#include "analysis/finding.h"

void findings_quote(Findings *findings, Checkout *checkout);
/* For findings in another version of the code, which cannot be quoted: their messages give the checkout's paths. */
void findings_shorten_paths(Findings *findings, Checkout *checkout);
/* Leaves the excerpt empty if the checkout does not have the function. */
void function_quote(const Location *function, const Spots *spots, Checkout *checkout, Excerpt *excerpt);

#endif
