/* Bare function names from the symbols that native and JVM profilers print. */
#ifndef FORMATS_SYMBOL_H
#define FORMATS_SYMBOL_H

#include "base/buffer.h"

/* Demangles C++ and Rust, and drops an argument list, clone suffix and Rust hash. The result is in `symbol` or in
 * `scratch`. */
Slice symbol_bare_name(Slice symbol, Buffer *scratch);

#endif
