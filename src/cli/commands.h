/* All commands. A new one is a file, a line here, and a row in commands.c. */
#pragma once

#include "cli/command.h"

extern const struct command backfill_command;
extern const struct command backtest_command;
extern const struct command backup_command;
extern const struct command check_command;
extern const struct command doctor_command;
extern const struct command events_command;
extern const struct command explain_command;
extern const struct command handoffs_command;
extern const struct command import_store_command;
extern const struct command inbox_command;
extern const struct command labels_command;
extern const struct command outbox_command;
extern const struct command recall_command;
extern const struct command send_command;
extern const struct command serve_command;
extern const struct command setup_command;
extern const struct command status_command;
extern const struct command test_command;
extern const struct command thread_command;
extern const struct command tool_command;

/* Ends in NULL. */
extern const struct command *const commands[];

/* The command of that name. Else it prints the misuse, with the nearest spelling, and gives NULL. */
const struct command *commands_find(const char *name);
