/* Help for a terminal, from the commands' descriptors. */
#pragma once

#include "cli/command.h"

/* The manual page uses these texts too. The forms follow the program's name, and end in NULL. */
extern const char *const help_forms[];
extern const char help_purpose[];
extern const char help_exit_status[];

void help_print_overview(FILE *out);
void help_print_command(const struct command *command);
