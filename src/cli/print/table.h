/* Prints aligned columns, and the API's values in words. */
#pragma once

#include "base/json.h"

/* Start with {.arena = arena}. The first row is usually the headings. */
struct table {
    struct arena *arena;
    ARRAY(struct texts) rows;
};

/* A cell that is NULL or empty shows as "-". Each stays on one line. */
#define TABLE_ROW(table, ...)                                                                                \
    table_add(table, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))
void table_add(struct table *table, const char *const *cells, size_t count);

struct table_field {
    const char *name, *path;
};

/* A row for each field that the object has. The fields end in a zeroed one. */
void table_add_fields(struct table *table, json_object *object, const struct table_field *fields);
void table_print(const struct table *table);
/* Prints the line instead if there are only the headings. */
void table_print_or(const struct table *table, const char *line);

/* The string, number, or strings joined by commas, at that path; or NULL. */
const char *cell_at(struct arena *arena, json_object *value, const char *path);
/* The time at that path, as "5m ago" or "in 1h30m"; or NULL. */
const char *cell_time_at(struct arena *arena, json_object *value, const char *path);
