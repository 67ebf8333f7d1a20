/* The tools that read from GitHub. */
#pragma once

#include "github/client/client.h"
#include "mcp/tool.h"

extern const struct tool list_tool, get_tool, search_tool, categories_tool, recall_tool;

/* Whether there is a GitHub to ask. If not, it has ended the call. */
bool reads_can_ask(struct tool_call *call);
/* Whether the verdict is a success. If not, it has ended the call with the cause. */
bool reads_went_well(struct tool_call *call, struct github_verdict verdict);
/* GitHub follows a repository that moved. Unless its present name is served, this has ended the call. */
bool reads_stayed_home(struct tool_call *call, const char *present_name);
