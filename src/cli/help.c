#include "cli/help.h"

#include <string.h>

#include "cli/commands.h"

enum {
    WIDTH = 79,
    SUMMARY_COLUMN = 12,
    OPTION_HELP_COLUMN = 28
};

const char *const help_forms[] = {"COMMAND [OPTION...]", "help [COMMAND]", "--version", NULL};
const char help_purpose[] = "Routes GitHub discussions, issues and pull requests by rules: labels them, "
                            "replies, and hands work from one agent to another.";
const char help_exit_status[] = "0 on success, 1 on failure or a negative finding, 2 on wrong usage.";

/* The term, and beside it the text, wrapped so that each line starts at the column. */
static void print_entry(FILE *out, const char *term, int column, const char *text)
{
    int used = fprintf(out, "%s", term);
    const bool crowded = used && used >= column;
    if (!crowded)
        used += fprintf(out, "%*s", column - used, "");
    for (bool first = true; *text; first = false) {
        const int length = (int)strcspn(text, " ");
        if (first ? crowded : used + 1 + length > WIDTH)
            used = fprintf(out, "\n%*s", column, "") - 1;
        else if (!first)
            used += fprintf(out, " ");
        used += fprintf(out, "%.*s", length, text);
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

void help_print_overview(FILE *out)
{
    for (const char *const *form = help_forms; *form; form++)
        fprintf(out, "%-6s " PACKAGE_NAME " %s\n", form == help_forms ? "Usage:" : "", *form);
    fputc('\n', out);
    print_entry(out, "", 0, help_purpose);
    SCOPED_ARENA(arena);
    for (const struct command_group *group = command_groups; group->title; group++) {
        fprintf(out, "\n%s:\n", group->title);
        for (const struct command *const *command = group->commands; *command; command++)
            print_entry(out, text_format(arena, "  %s", (*command)->name), SUMMARY_COLUMN,
                        (*command)->summary);
    }
    fprintf(out, "\nExit status: %s\n", help_exit_status);
}

void help_print_command(const struct command *command)
{
    printf("Usage: " PACKAGE_NAME " %s [OPTION...]%s%s\n\n", command->name, command->usage ? " " : "",
           text_or(command->usage, ""));
    print_entry(stdout, "", 0, command->description);
    puts("\nOptions:");
    SCOPED_ARENA(arena);
    for (const struct command_option *option = command->options; option->name; option++) {
        const char *const letter = option->letter ? text_format(arena, "-%c,", option->letter) : "";
        const char *const term =
            text_format(arena, "  %3s --%s %s", letter, option->name, text_or(option->value, ""));
        print_entry(stdout, term, OPTION_HELP_COLUMN, option->help);
    }
    puts("\nExamples:");
    for (const struct example *example = command->examples; example->arguments; example++)
        printf("  # %s\n  " PACKAGE_NAME " %s %s\n", example->purpose, command->name, example->arguments);
}
