/* The paths of a checkout's files, by name. They are asked of the provider in two steps, and only when needed: the
 * tracked files come from one read, where finding the others takes several calls for each folder. */
#ifndef ANALYSIS_SOURCE_LISTING_H
#define ANALYSIS_SOURCE_LISTING_H

#include "base/source_provider.h"

/* Where nothing says which files are tracked, all count as that. */
typedef enum { AMONG_TRACKED, AMONG_ALL } Among;

/* A zeroed one has listed nothing yet. */
typedef struct {
    StringTable files; /* the tracked ones first */
    size_t tracked_count;
    bool has_tracked, has_all;
    HashIndex names;        /* the first file of each name */
    IdVector next_namesake; /* by file; NONE for the last */
} SourceListing;

/* Lists the files if need be. They are those whose ids are below the result. */
size_t source_listing_fill(SourceListing *listing, const SourceProvider *provider, Among among);
/* Replaces `files` with those that have this name, in any folder, and an id below `end`. */
void source_listing_find(const SourceListing *listing, Slice name, size_t end, IdVector *files);
void source_listing_release(SourceListing *listing);

static inline Slice source_listing_path(const SourceListing *listing, StringId file)
{
    return string_table_get(&listing->files, file);
}

#endif
