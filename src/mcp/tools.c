/* All the tools that agents are offered. */
#include "mcp/tool.h"

extern const struct tool list_tool, get_tool, search_tool, categories_tool, recall_tool, reply_tool,
    label_tool, create_tool, update_tool, mark_answer_tool, handoff_next_tool, handoff_send_tool,
    handoff_acknowledge_tool, handoff_respond_tool, handoff_escalate_tool, handoff_list_tool, thread_get_tool,
    issue_create_tool, handoff_progress_tool;

/* clang-format off */
const struct tool *const tools[] = {
    &list_tool,
    &get_tool,
    &search_tool,
    &categories_tool,
    &recall_tool,
    &reply_tool,
    &label_tool,
    &create_tool,
    &update_tool,
    &mark_answer_tool,
    &issue_create_tool,
    &thread_get_tool,
    &handoff_next_tool,
    &handoff_list_tool,
    &handoff_send_tool,
    &handoff_acknowledge_tool,
    &handoff_progress_tool,
    &handoff_respond_tool,
    &handoff_escalate_tool,
    NULL,
};
/* clang-format on */
