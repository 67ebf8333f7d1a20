/* SQLite as a JSON library: it is strict where json-c is not, and picks fields without building a tree. */
#pragma once

#include "base/json.h"

/*
 * Runs a query of one row, in this thread's own in-memory database, with the JSON as ?1. sql must never be
 * freed: it is prepared once a thread. The first column must be JSON, and is returned; NULL means that the
 * input is malformed. The others are added to columns. U+FFFD stands for each NUL and each lone surrogate.
 */
json_object *query_json(struct arena *arena, const char *sql, const char *json, size_t length,
                        struct texts *columns);
