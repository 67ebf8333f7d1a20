/* Reads from GitHub for a tool. Each read goes on with next, or else ends the call with the cause. */
#pragma once

#include "github/read/catalog.h"
#include "mcp/tool.h"

/* Sets the call's data. A "node" that does not exist is no failure: it is null there. */
void fetch_query(struct tool_call *call, const char *query, json_object *variables, tool_next *next);
/* Fills in the call's history. */
void fetch_history(struct tool_call *call, tool_next *next);
/* Looks up the repository's labels and categories, unless its id is known and the cached ones pass the check.
 */
void fetch_catalog(struct tool_call *call, tool_check *check, tool_next *next);

/* For that check and what follows it: the cache, and in it the category that the arguments name, or NULL. */
struct catalog *fetch_cached(const struct tool_call *call);
json_object *fetch_category(const struct tool_call *call);
