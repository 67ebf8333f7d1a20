#include "samples.h"

#include <string.h>

const char *sample_repeat(const char *text, size_t times)
{
    struct buffer repeated = {.arena = test_arena};
    while (times--)
        buffer_add(&repeated, text);
    return buffer_text(&repeated);
}

const char *sample_replace(const char *text, const char *part, const char *replacement)
{
    REQUIRE(strstr(text, part));
    return replaced(text, part, replacement);
}

const char *sample_crlf(const char *text)
{
    return replaced(text, "\n", "\r\n");
}

struct outline *sample_outline(const char *body)
{
    return markdown_outline(test_arena, body);
}
