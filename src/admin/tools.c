/* All the tools that agents are offered. */
#include "admin/tool.h"
#include "admin/tools/reads.h"

extern const struct tool handoff_next_tool;

/* clang-format off */
const struct tool *const tools[] = {
    &list_tool,
    &get_tool,
    &search_tool,
    &categories_tool,
    &handoff_next_tool,
    NULL,
};
/* clang-format on */
