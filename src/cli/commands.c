#include "cli/commands.h"

#define COMMANDS(...) ((const struct command *const[]){__VA_ARGS__, NULL})

const struct command_group command_groups[] = {
    {"Running", COMMANDS(&serve_command)},
    {"Setting up", COMMANDS(&send_command, &setup_command, &doctor_command, &labels_command)},
    {"Tuning rules", COMMANDS(&check_command, &explain_command, &test_command, &backtest_command)},
    {"Operating",
     COMMANDS(&status_command, &agents_command, &handoffs_command, &thread_command, &forget_command,
              &backfill_command, &events_command, &outbox_command, &backup_command, &import_store_command)},
    {"For agents", COMMANDS(&work_command, &tool_command, &inbox_command, &recall_command)},
    {0},
};
