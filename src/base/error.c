#include "base/error.h"

#include <string.h>

#include "base/text.h"

void error_set(struct error *error, const char *format, ...)
{
    SCOPED_ARENA(arena);
    const char *const whole = TEXT_OF_ARGUMENTS(arena, format);
    const char *message = whole;
    for (size_t characters = sizeof error->message; strlen(message) >= sizeof error->message;) {
        characters -= characters / 8;
        message = text_shorten(arena, whole, characters);
    }
    memcpy(error->message, message, strlen(message) + 1);
}
