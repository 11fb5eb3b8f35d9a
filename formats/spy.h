/* How py-spy and rbspy spell frames, in whichever format they write. */
#ifndef FORMATS_SPY_H
#define FORMATS_SPY_H

#include "model/profile.h"

/* Without the ids that change on every run. Empty where not known. */
typedef struct {
    Slice name, process;
} SpyThread;

/* Whether this is py-spy's `thread (25230): Name` or `process 24663:"command line"`; if so, fills in that part. */
bool spy_read_pseudo_frame(Slice text, SpyThread *thread);

/* Adds a frame of py-spy's JSON outputs. NONE for a pseudo-frame. */
FrameId spy_add_python_frame(Profile *profile, FunctionText text, uint32_t line);

/* Drops rbspy's ` [c function]` and its stand-ins for a file, and marks what it could not name. */
void spy_clean_ruby_function(FunctionText *text);

#endif
