/* The user's source code, as a client supplies it: a folder on disk, or files that were dropped on a page.
 *
 * A profile may come from a stranger, and its paths are passed on here. So a provider gives only regular files that
 * resolve inside it, and none that is hidden or in a hidden folder. Paths are relative, with slashes. */
#ifndef BASE_SOURCE_PROVIDER_H
#define BASE_SOURCE_PROVIDER_H

#include "base/buffer.h"
#include "base/tables/string_table.h"

/* A zeroed one has no files. */
typedef struct {
    void *context;
    /* If the path leads to a file that may be read, replaces `resolved` with that file's own path. */
    bool (*resolve)(void *context, Slice path, Buffer *resolved);
    /* Adds the path of every file that is not there yet. It may stop early in a huge tree, having listed the
     * shallowest. */
    void (*list)(void *context, StringTable *paths);
    /* Appends the text of a resolved path, as UTF-8. Where there is an executor, two threads may call it at once. */
    bool (*read)(void *context, const char *resolved, Buffer *text);
    /* Adds the paths that are under version control, or returns false if it cannot tell. May be NULL. */
    bool (*list_tracked)(void *context, StringTable *paths);
} SourceProvider;

/* Whether the path is hidden, or in a hidden folder. */
bool source_is_hidden(Slice path);
/* Whether package managers or interpreters fill a folder of this name. It can hold far more files than the project
 * does, so a provider does not list it. A file in one is still found by its path. */
bool source_holds_dependencies(Slice folder_name);

#endif
