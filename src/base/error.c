#include "base/error.h"

#include <string.h>

#include "base/text.h"

void error_set(struct error *error, const char *format, ...)
{
    SCOPED_ARENA(arena);
    va_list arguments;
    va_start(arguments, format);
    const char *const whole = text_format_list(arena, format, arguments);
    va_end(arguments);

    const char *message = whole;
    for (size_t characters = sizeof error->message; strlen(message) >= sizeof error->message;) {
        characters -= characters / 8;
        message = text_shorten(arena, whole, characters);
    }
    memcpy(error->message, message, strlen(message) + 1);
}
