/* A folder on disk, as a provider of source code. */
#ifndef OS_SOURCE_FOLDER_H
#define OS_SOURCE_FOLDER_H

#include "base/error.h"
#include "base/source_provider.h"

typedef struct {
    Buffer root;                 /* absolute, with links resolved */
    StringTable asked;           /* the folders that paths have led through, or tried to */
    VECTOR(bool) is_there;       /* numbered like those */
    bool has_index;              /* git's index has given the tracked files */
    StringTable tracked_folders; /* those that lead to one, each with its last slash */
} SourceFolder;

/* Fails unless the path is a folder. The provider borrows `folder`, which must be zeroed, and released either way. */
bool source_folder_open(SourceFolder *folder, const char *path, SourceProvider *provider, Error *error);
void source_folder_release(SourceFolder *folder);

/* Fills an empty buffer with the nearest folder that has .git, from the current one upwards. False if none has. */
bool source_folder_find_checkout(Buffer *path);

#endif
