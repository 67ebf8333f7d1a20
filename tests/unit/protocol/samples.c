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
    const struct texts pieces = texts_split(test_arena, text, part);
    REQUIRE(pieces.count > 1);
    return texts_join(test_arena, &pieces, replacement);
}

const char *sample_crlf(const char *text)
{
    return strchr(text, '\n') ? sample_replace(text, "\n", "\r\n") : text;
}

json_object *sample_json(const char *text)
{
    struct error error;
    json_object *const json = json_parse(test_arena, text, strlen(text), &error);
    REQUIRE(json);
    return json;
}

struct outline *sample_outline(const char *body)
{
    return markdown_outline(test_arena, body);
}

size_t sample_pick(uint64_t *state, size_t count)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % count;
}
