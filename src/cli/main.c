#include <errno.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/help.h"

static bool asks_help(const char *word)
{
    return text_equal(word, "help") || text_equal(word, "--help") || text_equal(word, "-h");
}

static enum status run_help(const char *topic)
{
    if (!topic || asks_help(topic)) {
        help_print_overview(stdout);
        return STATUS_OK;
    }
    const struct command *const command = commands_find(topic);
    if (!command)
        return STATUS_USAGE;
    help_print_command(stdout, command);
    return STATUS_OK;
}

static enum status run_command(int argc, char **argv)
{
    SCOPED_ARENA(arena);
    struct call call = {.arena = arena, .command = commands_find(argv[0])};
    const enum arguments_result result = call.command ? arguments_read(&call, argc, argv) : ARGUMENTS_WRONG;
    if (result == ARGUMENTS_WRONG)
        return call.command && call.command->after_misuse ? call.command->after_misuse(argv) : STATUS_USAGE;
    return result == ARGUMENTS_ASK_HELP ? run_help(argv[0]) : call.command->run(&call);
}

static enum status run(int argc, char **argv)
{
    if (argc < 2) {
        help_print_overview(stderr);
        return STATUS_USAGE;
    }
    if (asks_help(argv[1]))
        return run_help(argv[2]);
    if (!text_equal(argv[1], "--version"))
        return run_command(argc - 1, argv + 1);
    puts(PACKAGE_STRING);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    const enum status status = run(argc, argv);
    if (fflush(stdout) != 0)
        return (int)print_failure("cannot write to standard output: %s", strerror(errno));
    return (int)(ferror(stdout) ? print_failure("cannot write to standard output") : status);
}
