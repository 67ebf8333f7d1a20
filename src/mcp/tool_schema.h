/* What follows from a tool's description of itself. */
#pragma once

#include "mcp/tool.h"

/* Fills in the tool's entry in tools/list. */
void tool_describe(const struct tool *tool, json_object *entry);
/* The arguments, with numbers as numbers and lists as arrays; or NULL. A null counts as left out. */
json_object *tool_check_arguments(struct arena *arena, const struct tool *tool, json_object *given,
                                  struct error *error);
/* Says that the name is unknown, with the nearest of the names, or else all of them. */
const char *tool_unknown_name(struct arena *arena, const char *noun, const char *name,
                              const struct texts *names);
