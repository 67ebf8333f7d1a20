#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pattern.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    SCOPED_ARENA(arena);
    fuzz_one(arena, (const char *)bytes, length);
    return 0;
}

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

char *fuzz_text(struct arena *arena, const char *bytes, size_t length)
{
    return text_slice(arena, bytes, pattern_valid_utf8(bytes, strnlen(bytes, length)));
}

bool fuzz_is_utf8(const char *text)
{
    return !text || pattern_valid_utf8(text, strlen(text)) == strlen(text);
}

bool fuzz_all_utf8(const struct texts *texts)
{
    ARRAY_EACH (text, texts)
        if (!fuzz_is_utf8(*text))
            return false;
    return true;
}

bool fuzz_is_explained(const struct error *error)
{
    return *error->message && fuzz_is_utf8(error->message);
}

enum meta_result fuzz_read_meta(struct arena *arena, const char *body, struct meta *meta)
{
    struct error error = {""};
    const enum meta_result result = meta_read(arena, markdown_outline(arena, body), meta, &error);
    REQUIRE(result != META_BROKEN || fuzz_is_explained(&error));
    return result;
}
