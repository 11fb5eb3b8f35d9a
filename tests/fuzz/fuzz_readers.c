/* The libFuzzer target of `make fuzz`. To try a finding again: build/fuzz/fuzz_readers build/fuzz/crash-... */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *fault = exercise_input((Slice){(const char *)data, size});
    if (fault) {
        fprintf(stderr, "Fault: %s\n", fault);
        abort();
    }
    return 0;
}
