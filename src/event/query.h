/* SQLite as a JSON library: it is strict where json-c is not, and picks fields without building a tree. */
#pragma once

#include "base/memory.h"

/*
 * Runs a query, in this thread's own in-memory database, with the JSON as ?1. sql must be static: it is
 * prepared once a thread. Fails if the JSON is malformed. answer is the first value, or NULL without a row.
 */
bool query_json(struct arena *arena, const char *sql, const char *json, size_t length, char **answer);
