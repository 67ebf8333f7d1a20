/* Prints aligned columns. */
#pragma once

#include "cli/print/format.h"

/* Start with {.arena = arena}. The first row is usually the headings. */
struct table {
    struct arena *arena;
    ARRAY(struct texts) rows;
};

/* A cell that is NULL or empty shows as "-". Each stays on one line. */
#define TABLE_ROW(table, ...)                                                                                \
    table_add(table, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))
void table_add(struct table *table, const char *const *cells, size_t count);
/* A row of the values at those paths (format.h), which have spaces between them. */
void table_add_json(struct table *table, json_object *object, const char *paths);
/* Adds a cell to the last row. */
void table_add_cell(struct table *table, const char *cell);

/*
 * A row for each field that the object has. The fields have commas between them. Each is NAME=PATH, or a path
 * whose last key gives the name: decision.first_tried_at is "First tried".
 */
void table_add_fields(struct table *table, json_object *object, const char *fields);
void table_print(const struct table *table);
/* Prints the line instead if there are only the headings. */
void table_print_or(const struct table *table, const char *line);
