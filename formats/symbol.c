#include "formats/symbol.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

Slice symbol_bare_name(Slice symbol, Buffer *scratch)
{
    if (!slice_starts(symbol, "_Z") && !slice_starts(symbol, "_R"))
        return symbol;
    buffer_truncate(scratch, 0);
    buffer_add(scratch, symbol);
    char *name = cplus_demangle(buffer_text(scratch), DMGL_AUTO);
    if (!name)
        return symbol;
    buffer_truncate(scratch, 0);
    buffer_add_text(scratch, name);
    free(name);
    return buffer_slice(scratch);
}
