/* What pprof's binary, raw and legacy forms share: locations, labels, and rows of values.
 *
 * Settle the columns and add the locations first. Then, for each row, push its frames and labels and end it. */
#ifndef FORMATS_PPROF_PPROF_BUILDER_H
#define FORMATS_PPROF_PPROF_BUILDER_H

#include "base/streams/stream.h"
#include "base/tables/key_table.h"
#include "base/tables/trie_queue.h"
#include "formats/pprof/pprof_columns.h"

/* The labels that name a sample's Thread. Others join its name as key=value. */
#define PPROF_THREAD_LABEL "thread"
#define PPROF_PROCESS_LABEL "process"

typedef struct {
    StringTable keys;
    IdVector value_counts; /* by key */
    StringTable pairs;
    Buffer pair, name, process; /* the last two are the current row's */
    size_t left_out;
} PprofLabels;

/* Set `stream` and `profile`, zero the rest, and do not move it. */
typedef struct {
    Stream *stream;
    Profile *profile;
    bool is_verbatim; /* flamelint wrote the file: there is nothing to tidy, cap or infer */
    bool has_allocated_types;
    PprofColumns columns;
    KeyTable location_ids;
    IdVector locations; /* each its only frame, or else SEVERAL_FRAMES plus the place of its list in `inlined` */
    IdVector inlined;   /* lists, each a count and then so many frames */
    IdVector frames;    /* of the current row, leaf first */
    TrieQueue stacks;
    struct PprofRow *row; /* the latest that was ended; NULL before the first */
    PprofLabels labels;
    Buffer scratch;
} PprofBuilder;

/* Only after this does the profile have every row. Marks the stacks that Go cut short, adds the warnings, and releases
 * the builder. */
void pprof_builder_finish(PprofBuilder *builder);

/* A function with no name is unresolved, and is called by its address. */
FrameId pprof_builder_frame(PprofBuilder *builder, FunctionText function, uint64_t address, int64_t line, bool inlined);

/* False, having done nothing, if the id is taken. */
bool pprof_builder_add_location(PprofBuilder *builder, uint64_t id);
/* Adds a frame to the latest location, innermost first. Each needs at least one. */
void pprof_builder_extend_location(PprofBuilder *builder, FrameId frame);

/* Starts to fetch from memory what pushing them will need. */
void pprof_builder_expect_locations(const PprofBuilder *builder, const uint64_t *ids, size_t count);
/* Pushes the locations' frames. False if one of them is not there. */
bool pprof_builder_push_locations(PprofBuilder *builder, const uint64_t *ids, size_t count);
void pprof_builder_push_label(PprofBuilder *builder, Slice key, Slice value);
/* Fills in the sample's stack and thread. The arrays are as for pprof_columns_add_row. */
void pprof_builder_end_row(PprofBuilder *builder, Sample sample, const double *values, const double *observations);

#endif
