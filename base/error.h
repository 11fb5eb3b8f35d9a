/* Why input or usage was refused: one sentence that names the cause and the next step.
 * A zeroed Error holds none. Only cmd/ prints it, through error_show. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#include "base/buffer.h"

typedef struct {
    Buffer message;
    bool is_limit; /* on all of the input together, so there is no going on to the next file */
} Error;

/* The first cause stands: these do nothing to an error that is already set. */
PRINTF_LIKE(2, 3) void error_set(Error *error, const char *format, ...);
PRINTF_LIKE(2, 3) void error_set_limit(Error *error, const char *format, ...);

/* `return FAIL(error, "...")` sets the error and gives false. A macro, so that static analysis sees the false. */
#define FAIL(error, ...) (error_set((error), __VA_ARGS__), false)

/* Puts a place, and a colon, in front of the message. */
PRINTF_LIKE(2, 3) void error_prefix(Error *error, const char *format, ...);
void error_release(Error *error);
/* Appends the message as one line that is safe for a terminal or a log, whatever it quotes. */
void error_show(const Error *error, Buffer *line);

static inline bool error_is_set(const Error *error)
{
    return error->message.size > 0;
}

static inline const char *error_text(const Error *error)
{
    return buffer_text(&error->message);
}

#endif
