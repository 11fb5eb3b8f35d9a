/* Growing text. A zeroed buffer is empty and ready; once written to, `data` is terminated. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/slice.h"

#define PRINTF_LIKE(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

typedef struct {
    char *data;
    size_t size, capacity;
} Buffer;

void buffer_release(Buffer *buffer);
void buffer_truncate(Buffer *buffer, size_t size);

void buffer_add(Buffer *buffer, Slice text);
void buffer_add_text(Buffer *buffer, const char *text);
void buffer_add_byte(Buffer *buffer, char byte);
/* As UTF-8. A surrogate or a value past Unicode becomes U+FFFD. */
void buffer_add_code_point(Buffer *buffer, uint32_t code_point);
PRINTF_LIKE(2, 3) void buffer_printf(Buffer *buffer, const char *format, ...);
PRINTF_LIKE(2, 0) void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments);

/* Both are valid until the buffer next changes. */
static inline const char *buffer_text(const Buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

static inline Slice buffer_slice(const Buffer *buffer)
{
    return (Slice){buffer_text(buffer), buffer->size};
}

#endif
