/* All commands. A new one is a file that defines NAME_command, which is declared here and put in a group. */
#pragma once

#include "cli/command.h"

extern const struct command backfill_command, backtest_command, backup_command, check_command, doctor_command,
    events_command, explain_command, forget_command, handoffs_command, import_store_command, inbox_command,
    labels_command, outbox_command, recall_command, send_command, serve_command, setup_command,
    status_command, agents_command, test_command, thread_command, tool_command, work_command;

struct command_group {
    const char *title;
    const struct command *const *commands; /* ends in NULL */
};

/* In the order of the help. It ends in a zeroed row. */
extern const struct command_group command_groups[];
