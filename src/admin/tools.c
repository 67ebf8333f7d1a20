/* All the tools that agents are offered. */
#include "admin/tool.h"

/* clang-format off */
const struct tool *const tools[] = {
    NULL,
};
/* clang-format on */
