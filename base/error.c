#include "base/error.h"

#include "base/prose.h"

PRINTF_LIKE(2, 0) static void error_vset(Error *error, const char *format, va_list arguments)
{
    if (!error_is_set(error))
        buffer_vprintf(&error->message, format, arguments);
}

void error_set(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_vset(error, format, arguments);
    va_end(arguments);
}

void error_set_limit(Error *error, const char *format, ...)
{
    error->is_limit |= !error_is_set(error);
    va_list arguments;
    va_start(arguments, format);
    error_vset(error, format, arguments);
    va_end(arguments);
}

void error_prefix(Error *error, const char *format, ...)
{
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    buffer_printf(&message, ": %s", error_text(error));
    buffer_release(&error->message);
    error->message = message;
}

void error_release(Error *error)
{
    buffer_release(&error->message);
    error->is_limit = false;
}

void error_show(const Error *error, Buffer *line)
{
    enum { LONGEST_ERROR = 2000 };
    Buffer clean = {0};
    text_add_clean(&clean, buffer_slice(&error->message), LONGEST_ERROR);
    for (size_t i = 0; i < clean.size; i++) {
        if (text_opens_command(line, (unsigned char)clean.data[i]))
            buffer_add_byte(line, ' ');
        buffer_add_byte(line, clean.data[i]);
    }
    buffer_release(&clean);
}
