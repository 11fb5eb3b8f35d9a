#include "base/error.h"

void error_vset(Error *error, const char *format, va_list arguments)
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
