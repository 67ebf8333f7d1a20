#include "base/error.h"

#include <string.h>

#include "base/text.h"

void error_set(struct error *error, const char *format, ...)
{
    SCOPED_ARENA(arena);
    struct buffer buffer = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&buffer, format, arguments);
    va_end(arguments);

    const char *const whole = buffer_text(&buffer);
    const char *message = whole;
    for (size_t characters = sizeof error->message; strlen(message) >= sizeof error->message;) {
        characters -= characters / 8;
        message = text_shorten(arena, whole, characters);
    }
    memcpy(error->message, message, strlen(message) + 1);
}
