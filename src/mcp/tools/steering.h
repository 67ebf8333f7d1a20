/* What people have done about a handoff, for a tool's result: their comments and their approvals. */
#pragma once

#include "mcp/tool.h"
#include "routing/handoff/handoff.h"

/* Adds the "comments" that came since the offer, if the handoff is the caller's. */
void steering_put_comments(struct transaction *tx, const struct tool_call *call, int64_t thread_key,
                           const struct handoff *handoff);
/* The message of the handoff that last had the post with that key approved; or NULL. */
const struct message *steering_approval(const struct thread *thread, const char *post);
/* Says who approved, and whether the live title or body differs from what they saw. Either may be NULL. */
void steering_put_approval(const struct tool_call *call, const struct message *approved, const char *title,
                           const char *body, json_object *object);
