/* What keeps a hostile or broken file from taking the machine. Each is far above what real profiles need. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

#include <stddef.h>

enum {
    LIMIT_TOKEN_BYTES = 64 << 20,        /* one line, JSON string or protobuf field */
    LIMIT_DEPTH = 1000000,               /* frames in a stack; nesting of JSON or Marshal */
    LIMIT_WRAPPERS = 4,                  /* compressors and archives inside one another */
    LIMIT_FREE_EXPANSION_BYTES = 1 << 29 /* compressed input may expand this far at any ratio */
};

/* The limits that options can change. */
typedef struct {
    size_t max_memory;
    double max_expansion;
} Limits;

#define DEFAULT_LIMITS ((Limits){.max_memory = (size_t)4 << 30, .max_expansion = 500})

#endif
