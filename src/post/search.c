#include "post/search.h"

#include <string.h>

bool search_next(struct search *search, struct fixed_pattern *pattern)
{
    const char *const text = search->text;
    search->from = search->from ? search->from : text;
    search->limit = search->limit ? search->limit : strchr(text, '\0');
    struct span spans[SEARCH_GROUPS];
    if (pattern_find(pattern_fixed(pattern), text, (size_t)(search->limit - text),
                     (size_t)(search->from - text), spans, SEARCH_GROUPS) != PATTERN_FOUND)
        return false;
    for (size_t i = 0; i < SEARCH_GROUPS; i++) {
        search->start[i] = text + spans[i].start;
        search->end[i] = text + spans[i].end;
    }
    search->from = search->end[0];
    return true;
}

char *search_group(struct arena *arena, const struct search *search, size_t group)
{
    return text_slice(arena, search->start[group], (size_t)(search->end[group] - search->start[group]));
}

size_t search_first_group(const struct search *search)
{
    for (size_t group = 1; group < SEARCH_GROUPS; group++)
        if (search->end[group] > search->start[group])
            return group;
    return 0;
}

char *search_replace(struct arena *arena, struct fixed_pattern *pattern, const char *text,
                     const char *replacement)
{
    struct buffer result = {.arena = arena};
    for (struct search search = {.text = text}; search_next(&search, pattern); text = search.from) {
        buffer_add_bytes(&result, text, (size_t)(search.start[0] - text));
        for (const char *at = replacement; *at; at++)
            if (*at == '$')
                buffer_add(&result, search_group(arena, &search, (size_t)(*++at - '0')));
            else
                buffer_add_bytes(&result, at, 1);
    }
    buffer_add(&result, text);
    return buffer_text(&result);
}

char *search_replace_literal(struct arena *arena, const char *sought, const char *text,
                             const char *replacement)
{
    const struct texts pieces = texts_split(arena, text, sought);
    return texts_join(arena, &pieces, replacement);
}
