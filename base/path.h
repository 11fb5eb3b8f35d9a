/* Paths as profiles spell them, taken apart as text. Both kinds of slash divide their parts. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include "base/buffer.h"
#include "base/tables/string_table.h"

void path_add_with_slashes(Buffer *buffer, Slice path);
size_t path_count_parts(Slice path);
/* The last `count` parts, or the whole path if it has fewer. */
Slice path_last_parts(Slice path, size_t count);
/* How many parts the two end with alike. */
size_t path_count_common_parts(Slice a, Slice b);

/* "app/views.py" ends "/srv/app/views.py", but not "/srv/webapp/views.py". */
static inline bool path_ends_with(Slice path, Slice suffix)
{
    return suffix.size > 0 && path_count_common_parts(path, suffix) == path_count_parts(suffix);
}

/* A folder keeps its last separator, and is empty if there is none. */
Slice path_folder(Slice path);
Slice path_folder_above(Slice folder);
/* Adds every folder on the way to the path. */
void path_add_folders(StringTable *folders, Slice path);

#endif
