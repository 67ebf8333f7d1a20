/* The labels that a tool is asked to set. */
#pragma once

#include "mcp/tools/tool_write.h"

/* Puts those of the arguments in the job and in the call's result. False if there are more than most. */
bool label_names_read(struct tool_write *job, size_t most);
/* The router creates its own labels. Any other must exist. */
tool_check label_names_check;
