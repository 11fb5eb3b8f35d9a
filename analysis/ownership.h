/* Whose code it is, where the packs are wrong: the maintainer of a library that they know has "no code of their own".
 * The checkout is the best evidence. Without one, `main` or a test shows whose program was run. */
#ifndef ANALYSIS_OWNERSHIP_H
#define ANALYSIS_OWNERSHIP_H

#include "analysis/attribution.h"
#include "analysis/source/checkout.h"

/* A zeroed one says that nothing was inferred. */
typedef struct {
    StringTable packages; /* whose code was taken for the user's */
    bool by_checkout;     /* some of it because the checkout has it */
} Inference;

/* Changes the labels of such code, and returns whether there was any: the attributions are then out of date. Filters
 * play no part, so every view of a profile agrees. `innermost` is from packages_innermost. The checkout may be NULL. */
bool ownership_infer(Inference *inference, Labels *labels, const Attributions *attributions,
                     const FunctionId *innermost, Checkout *checkout);
void inference_release(Inference *inference);

#endif
