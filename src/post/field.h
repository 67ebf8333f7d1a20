/* A block's fields, read generously: null or empty is absent, a number is its text, one value is a list. */
#pragma once

#include "base/json.h"

enum {
    FIELD_MAX_LABELS = 100
};

/* Each fails, naming the path, on a value of a type that it can't take. Texts are trimmed. */
bool field_text(struct arena *arena, json_object *object, const char *path, const char **text,
                struct error *error);
/* An absent item keeps its place, as NULL. */
bool field_list(struct arena *arena, json_object *object, const char *path, struct texts *list,
                struct error *error);
/* Adds those that the labels lack. */
bool field_labels(struct arena *arena, json_object *object, const char *path, struct texts *labels,
                  struct error *error);
