/* A block's fields, read generously: null or empty is absent, a number is its text, one value is a list. */
#pragma once

#include "base/json.h"

enum {
    FIELD_MAX_LABELS = 100
};

/* An object that is being read. Reading goes on after a fault, so one check at the end is enough. */
struct fields {
    struct arena *arena;
    json_object *json;
    const char *fault; /* the first, such as a value of the wrong type; or NULL */
};

#define FIELD_FAULT(fields, ...)                                                                             \
    ((fields)->fault = text_or((fields)->fault, text_format((fields)->arena, __VA_ARGS__)))

/* Trimmed, or NULL. */
const char *field_text(struct fields *fields, const char *path);
/* An absent item keeps its place, as NULL. */
struct texts field_list(struct fields *fields, const char *path);
/* Adds those that the labels lack. */
void field_labels(struct fields *fields, const char *path, struct texts *labels);
