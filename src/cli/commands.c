#include "cli/commands.h"

/* clang-format off */
const struct command *const commands[] = {
    &serve_command,
    &send_command,
    &setup_command,
    &doctor_command,
    &labels_command,
    &check_command,
    &explain_command,
    &test_command,
    &backtest_command,
    &status_command,
    &handoffs_command,
    &thread_command,
    &backfill_command,
    &events_command,
    &outbox_command,
    &backup_command,
    &import_store_command,
    &tool_command,
    &inbox_command,
    &recall_command,
    NULL,
};
/* clang-format on */

const struct command *commands_find(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (text_equal((*command)->name, name))
            return *command;

    SCOPED_ARENA(arena);
    struct texts names = texts_split(arena, "help --help --version", " ");
    for (const struct command *const *command = commands; *command; command++)
        texts_add(arena, &names, (*command)->name);
    const char *const nearest = texts_nearest(&names, name);
    const bool is_option = *name == '-';
    if (nearest && !text_equal(nearest, name))
        print_misuse(NULL, "unknown %s \"%s\"; did you mean \"%s\"?", is_option ? "option" : "command", name,
                     nearest);
    else
        print_misuse(NULL, is_option ? "a command must come before \"%s\"" : "unknown command \"%s\"", name);
    return NULL;
}
