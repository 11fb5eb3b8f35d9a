#include "base/buffer.h"

#include <stdio.h>

#include "base/utf8.h"
#include "base/vector.h"

void buffer_release(Buffer *buffer)
{
    memory_free(buffer->data);
    *buffer = (Buffer){0};
}

void buffer_truncate(Buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

/* Lengthens the text by `size` bytes, which the caller fills in. */
static char *extend(Buffer *buffer, size_t size)
{
    if (!buffer->data || buffer->size + size >= buffer->capacity)
        buffer->data = vector_grow(buffer->data, &buffer->capacity, buffer->size + size + 1, 1);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return buffer->data + buffer->size - size;
}

void buffer_add(Buffer *buffer, Slice text)
{
    if (text.size)
        memcpy(extend(buffer, text.size), text.data, text.size);
}

void buffer_add_text(Buffer *buffer, const char *text)
{
    buffer_add(buffer, slice_of(text));
}

void buffer_add_byte(Buffer *buffer, char byte)
{
    *extend(buffer, 1) = byte;
}

void buffer_add_code_point(Buffer *buffer, uint32_t code_point)
{
    char bytes[UTF8_LONGEST];
    buffer_add(buffer, (Slice){bytes, utf8_encode(code_point, bytes)});
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    /* Most results are short, and are then formatted only once. */
    char attempt[256];
    int size = vsnprintf(attempt, sizeof attempt, format, arguments);
    if (size > 0 && (size_t)size < sizeof attempt)
        buffer_add(buffer, (Slice){attempt, (size_t)size});
    else if (size > 0)
        vsnprintf(extend(buffer, (size_t)size), (size_t)size + 1, format, again);
    va_end(again);
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}
