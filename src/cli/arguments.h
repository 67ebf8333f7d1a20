/* From a command's arguments to a call, by getopt_long. */
#pragma once

#include "cli/command.h"

enum arguments_result {
    ARGUMENTS_READ,
    ARGUMENTS_ASK_HELP,
    ARGUMENTS_WRONG, /* the misuse has been printed */
};

extern const struct command_option help_option;

/* Fills in a call that has its arena and command. argv[0] is the command's name. Once a process. */
enum arguments_result arguments_read(struct call *call, int argc, char **argv);
