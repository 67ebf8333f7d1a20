/* Short lists of strings. They hold the pointers, not copies, and ignore letter case when they compare. */
#pragma once

#include "base/text.h"

NAMED_ARRAY(texts, const char *);

void texts_add(struct arena *arena, struct texts *list, const char *text);
/* Adds a text that is neither empty nor there already. */
void texts_include(struct arena *arena, struct texts *list, const char *text);
void texts_include_all(struct arena *arena, struct texts *list, const struct texts *more);
bool texts_has(const struct texts *list, const char *text);
struct texts texts_without(struct arena *arena, const struct texts *list, const struct texts *unwanted);
struct texts texts_copy(struct arena *arena, const struct texts *list);
struct texts texts_split(struct arena *arena, const char *text, const char *separator);
char *texts_join(struct arena *arena, const struct texts *list, const char *separator);
/* The entry that the text is most likely a misspelling of, or NULL. */
const char *texts_nearest(const struct texts *list, const char *text);
/* For the end of a message: '; did you mean "NEAREST"?', or else the fallback. */
const char *texts_suggest(struct arena *arena, const struct texts *list, const char *text,
                          const char *fallback);

/* A list of names spells an enum's values in their order, and ends in NULL. */
struct texts texts_of_names(const char *const *names);
/* The value with that name, or -1. */
int names_find(const char *const *names, const char *name);
