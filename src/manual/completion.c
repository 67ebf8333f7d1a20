#include "manual/completion.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"

static const char script[] = {
#include "manual/completion.bash.inc"
};

/* What completes an operand or a value, going by what help calls it: an action of compgen, or "none". */
static const char *kind_of(const char *placeholder)
{
    if (text_contains(placeholder, "FILE") || text_contains(placeholder, "PATH") ||
        text_contains(placeholder, ".conf"))
        return "file";
    return text_contains(placeholder, "DIR") || text_contains(placeholder, "FOLDER") ? "directory" : "none";
}

static void print_case(struct arena *arena, const struct command *command)
{
    const char *const usage = text_or(command->usage, "");
    printf("    %s)\n        options=(", command->name);
    for (const struct command_option *option = command->options; option->name; option++) {
        const char *const kind = option->value ? kind_of(option->value) : "flag";
        printf(" [--%s]=%s", option->name, kind);
        if (option->letter)
            printf(" [-%c]=%s", option->letter, kind);
    }
    printf(" )\n        operands=%s verbs='", kind_of(usage));
    const struct texts words = texts_split(arena, usage, " ");
    ARRAY_EACH (word, &words) {
        const char *const verb = *word + strspn(*word, "[");
        if (islower((unsigned char)*verb))
            printf(" %.*s", (int)strcspn(verb, "]"), verb);
    }
    puts("' ;;");
}

void completion_print(struct arena *arena)
{
    printf("%s\n_rj_router_describe() {\n    commands='", script);
    for (const struct command_group *group = command_groups; group->title; group++)
        for (const struct command *const *command = group->commands; *command; command++)
            printf(" %s", (*command)->name);
    puts("'\n    case $1 in");
    for (const struct command_group *group = command_groups; group->title; group++)
        for (const struct command *const *command = group->commands; *command; command++)
            print_case(arena, *command);
    puts("    esac\n}");
}
