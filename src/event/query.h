/* SQLite as a JSON library: it is strict where json-c is not, and picks fields without building a tree. */
#pragma once

#include "base/json.h"

/* A query of one row, with the JSON as ?1. It belongs to the calling thread, and lasts as long. */
struct sqlite3_stmt *query_prepare(const char *sql);
/*
 * The first column must be JSON, and is returned; NULL means that the input is malformed. The others are
 * added to columns. U+FFFD stands for each NUL and each lone surrogate. The input must be UTF-8.
 *
 * Most deliveries repeat a post that nobody needs, so a long string under the key "body" is not even parsed.
 * Its column holds a reference into the input instead.
 */
json_object *query_json(struct arena *arena, struct sqlite3_stmt *statement, const char *json, size_t length,
                        struct texts *columns);
bool query_is_reference(const char *column);
/* The text of a column, whether it is a reference or not. NULL if it refers to a malformed string. */
const char *query_text(struct arena *arena, const char *json, const char *column);
