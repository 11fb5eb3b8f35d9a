/* The lines of `perf script`, taken apart. Its columns vary with the version, the event and -F. */
#ifndef FORMATS_PERF_PERF_LINE_H
#define FORMATS_PERF_PERF_LINE_H

#include "base/slice.h"

/* `comm [pid/]tid [[cpu]] [time:] [period] [event:] [trailer]`. What is missing is empty. */
typedef struct {
    Slice comm, tid, cpu, event, trailer;
    bool has_time, has_period;
    double time_ns, period;
} PerfHeader;

/* `address symbol[+0xoffset] [(dso)]` */
typedef struct {
    uint64_t address;
    Slice symbol, dso;
    bool is_aligned; /* the address stands in the column where perf puts it */
} PerfFrame;

bool perf_parse_header(Slice line, PerfHeader *header);
/* A line of a call chain. */
bool perf_parse_frame(Slice line, PerfFrame *frame);
/* The same answer, sooner. */
bool perf_is_frame(Slice line);
/* The one frame that ends a header when there is no call chain. */
bool perf_parse_trailer(Slice trailer, PerfFrame *frame);
/* What -F +srcline puts under a frame: `  file.c:12`, `  ??:0` or `  libc.so[27b25]`, then perhaps ` (inlined)`. */
bool perf_is_source_line(Slice line);
/* Whether this is a whole dso, rather than the `(int)` of a symbol that was cut. */
bool perf_is_dso(Slice dso);

#endif
