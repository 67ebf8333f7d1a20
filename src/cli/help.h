/* Help for a terminal, from the commands' descriptors. */
#pragma once

#include "cli/command.h"

void help_print_overview(FILE *out);
void help_print_command(FILE *out, const struct command *command);
