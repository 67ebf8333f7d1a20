#include "base/texts.h"

#include <ctype.h>
#include <string.h>

void texts_add(struct arena *arena, struct texts *list, const char *text)
{
    *ARRAY_ADD(arena, list) = text;
}

void texts_include(struct arena *arena, struct texts *list, const char *text)
{
    if (!text_empty(text) && !texts_has(list, text))
        texts_add(arena, list, text);
}

void texts_include_all(struct arena *arena, struct texts *list, const struct texts *more)
{
    ARRAY_EACH (text, more)
        texts_include(arena, list, *text);
}

bool texts_has(const struct texts *list, const char *text)
{
    ARRAY_EACH (item, list)
        if (text_equal_nocase(*item, text))
            return true;
    return false;
}

struct texts texts_without(struct arena *arena, const struct texts *list, const struct texts *unwanted)
{
    struct texts rest = {0};
    ARRAY_EACH (text, list)
        if (!texts_has(unwanted, *text))
            texts_add(arena, &rest, *text);
    return rest;
}

struct texts texts_copy(struct arena *arena, const struct texts *list)
{
    struct texts copy = {0};
    ARRAY_EACH (text, list)
        texts_add(arena, &copy, text_copy(arena, *text));
    return copy;
}

struct texts texts_split(struct arena *arena, const char *text, const char *separator)
{
    struct texts parts = {0};
    for (const char *end; (end = strstr(text, separator)); text = end + strlen(separator))
        texts_add(arena, &parts, text_slice(arena, text, (size_t)(end - text)));
    texts_add(arena, &parts, text);
    return parts;
}

char *texts_join(struct arena *arena, const struct texts *list, const char *separator)
{
    struct buffer joined = {.arena = arena};
    ARRAY_EACH (text, list) {
        buffer_add(&joined, text == list->items ? "" : separator);
        buffer_add(&joined, *text);
    }
    return buffer_text(&joined);
}

enum {
    LONGEST_WORD = 64
};

static size_t edit_distance(const char *a, const char *b)
{
    const size_t a_length = strnlen(a, LONGEST_WORD), b_length = strnlen(b, LONGEST_WORD);
    size_t row[LONGEST_WORD + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            const size_t replaced = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, MIN(row[j], diagonal) + 1);
        }
    }
    return row[b_length];
}

const char *texts_nearest(const struct texts *list, const char *text)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    ARRAY_EACH (item, list) {
        const size_t distance = edit_distance(text, *item);
        const bool related = distance <= strnlen(text, LONGEST_WORD) / 4 + 1 ||
                             (strlen(text) > 2 && (text_contains(*item, text) || text_starts(text, *item)));
        if (related && distance < least) {
            least = distance;
            nearest = *item;
        }
    }
    return nearest;
}

const char *texts_suggest(struct arena *arena, const struct texts *list, const char *text,
                          const char *fallback)
{
    const char *const nearest = texts_nearest(list, text);
    return nearest ? text_format(arena, "; did you mean \"%s\"?", nearest) : fallback;
}

struct texts texts_of_names(const char *const *names)
{
    struct texts list = {.items = (const char **)names};
    while (names[list.count])
        list.count++;
    return list;
}

int names_find(const char *const *names, const char *name)
{
    for (int value = 0; names[value]; value++)
        if (text_equal_nocase(names[value], name))
            return value;
    return -1;
}
