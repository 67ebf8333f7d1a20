/* Waits briefly for an agent's write to reach GitHub. */
#pragma once

#include "mcp/tool.h"

/* Ends the call: done, queued, or failed. An effect_id of 0 is done already. */
void progress_report(struct tool_call *call, int64_t thread_key, int64_t effect_id);
