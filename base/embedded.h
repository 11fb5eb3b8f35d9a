/* Files compiled into the binary by tools/embed. A list of them ends with a zeroed one. */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include "base/slice.h"

typedef struct {
    const char *name; /* the file's base name */
    Slice content;    /* terminated */
} Embedded;

/* The content of the file with that name; empty if there is none. */
static inline Slice embedded_find(const Embedded *files, const char *name)
{
    while (files->name && strcmp(files->name, name) != 0)
        files++;
    return files->content;
}

#endif
