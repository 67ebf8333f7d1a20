/* All commands. A new one is a file that defines NAME_command, and a row here. */
#pragma once

#include "cli/command.h"

/* In the order of the help. */
#define COMMANDS(X)                                                                                          \
    X(serve)                                                                                                 \
    X(send)                                                                                                  \
    X(setup)                                                                                                 \
    X(doctor)                                                                                                \
    X(labels)                                                                                                \
    X(check)                                                                                                 \
    X(explain)                                                                                               \
    X(test)                                                                                                  \
    X(backtest)                                                                                              \
    X(status)                                                                                                \
    X(handoffs)                                                                                              \
    X(thread)                                                                                                \
    X(backfill)                                                                                              \
    X(events)                                                                                                \
    X(outbox)                                                                                                \
    X(backup)                                                                                                \
    X(import_store)                                                                                          \
    X(tool)                                                                                                  \
    X(inbox)                                                                                                 \
    X(recall)

#define DECLARE_COMMAND(name) extern const struct command name##_command;
COMMANDS(DECLARE_COMMAND)

/* Ends in NULL. */
extern const struct command *const commands[];
