/* The distinct frame lines of a `perf script` file. A large file repeats a few thousand of them millions of times, so
 * each is parsed once and afterwards found by its bytes. */
#ifndef FORMATS_PERF_PERF_FRAMES_H
#define FORMATS_PERF_PERF_FRAMES_H

#include "formats/common/text_cache.h"
#include "model/profile.h"

typedef struct {
    FrameId frame;          /* NONE until a stack has used the line */
    uint32_t first_inlined; /* in PerfFrames.inlined, or NONE */
    StringId stream_line;   /* in PerfFrames.places, or NONE */
    bool inlined;
    bool was_outermost, had_caller;
} PerfSite;

/* A site is a line's id in `lines`. Zero all but the profile to start. */
typedef struct {
    Profile *profile;
    TextCache lines;
    TextCache symbols;     /* each with its dso: many lines differ only in address and offset */
    IdVector symbol_sites; /* the first site of each of those */
    StringTable places;
    VECTOR(PerfSite) sites;
    IdVector inlined;      /* runs of the Java calls inlined into a frame, outermost first, each ended by NONE */
    StringTable functions; /* module and name, when there are source lines */
    VECTOR(Slice) files;   /* of each of those */
    IdVector path;         /* what perf_frames_path last gave */
    Buffer scratch, key;
} PerfFrames;

/* For a line that perf_parse_frame or perf_parse_trailer accepts. */
uint32_t perf_frames_add(PerfFrames *frames, HashedText line);
/* For a line that perf_is_source_line accepts. */
void perf_frames_locate(PerfFrames *frames, uint32_t site, Slice stream_line);

/* The frames of a call chain, which is leaf first, turned root first. They last until the next call. */
const IdVector *perf_frames_path(PerfFrames *frames, const IdVector *chain);
/* Whether the kernel stopped walking the chain at its limit. */
bool perf_frames_truncated(const PerfFrames *frames, const IdVector *chain);

void perf_frames_release(PerfFrames *frames);

#endif
