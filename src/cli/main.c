/* Turns the command line into a call of a command, and runs it. */
#include <getopt.h>
#include <limits.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/help.h"

/* What getopt_long returns, besides an option's letter. */
enum {
    CODE_OPERAND = 1,
    CODE_FIRST_UNLETTERED = UCHAR_MAX + 1
};

/* The command's options, as getopt_long takes them. */
struct grammar {
    ARRAY(struct option) options;
    struct buffer letters;
    struct texts names;
};

static struct grammar grammar_of(struct arena *arena, const struct command_option *options)
{
    struct grammar grammar = {.letters.arena = arena};
    /* Options may follow operands even under POSIXLY_CORRECT, and getopt_long prints nothing. */
    buffer_add(&grammar.letters, "-:");
    for (const struct command_option *option = options; option->name; option++) {
        const int code = option->letter ? option->letter : CODE_FIRST_UNLETTERED + (int)(option - options);
        *ARRAY_ADD(arena, &grammar.options) =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL, code};
        texts_add(arena, &grammar.names, option->name);
        if (option->letter)
            buffer_format(&grammar.letters, "%c%s", option->letter, option->value ? ":" : "");
    }
    *ARRAY_ADD(arena, &grammar.options) = (struct option){0};
    return grammar;
}

static const struct option *option_with(const struct grammar *grammar, int code)
{
    ARRAY_EACH (option, &grammar->options)
        if (option->name && option->val == code)
            return option;
    return NULL;
}

static _Noreturn void refuse_option(const struct call *call, const struct grammar *grammar,
                                    const struct option *option, const char *word)
{
    if (option)
        call_misuse(call, "--%s %s value", option->name, option->has_arg ? "needs a" : "takes no");
    const char *const typed = text_slice(call->arena, word, strcspn(word, "="));
    const char *const nearest = texts_nearest(&grammar->names, typed + strspn(typed, "-"));
    if (nearest)
        call_misuse(call, "unknown option \"%s\"; did you mean \"--%s\"?", typed, nearest);
    call_misuse(call, "unknown option \"%s\"", typed);
}

/* Fills in the call's options and operands. False if they ask for help. */
static bool read_arguments(struct call *call, int count)
{
    struct grammar grammar = grammar_of(call->arena, call->command->options);
    const char *const letters = buffer_text(&grammar.letters);
    call->values = arena_alloc(call->arena, grammar.options.count * sizeof *call->values);
    for (int code, at = 1;
         (code = getopt_long(count, call->words, letters, grammar.options.items, NULL)) != -1; at = optind) {
        const struct option *const option = option_with(&grammar, code);
        if (code == 'h')
            return false;
        if (code == CODE_OPERAND)
            texts_add(call->arena, &call->operands, optarg);
        else if (!option)
            refuse_option(call, &grammar, option_with(&grammar, optopt), call->words[at]);
        else if (option->has_arg && text_empty(optarg)) /* as from a shell variable that is not set */
            refuse_option(call, &grammar, option, call->words[at]);
        else
            texts_add(call->arena, &call->values[option - grammar.options.items], text_or(optarg, ""));
    }
    while (optind < count)
        texts_add(call->arena, &call->operands, call->words[optind++]);
    return true;
}

static const struct command *find_command(const struct call *call, const char *name)
{
    struct texts names = texts_split(call->arena, "help --help --version", " ");
    for (const struct command_group *group = command_groups; group->title; group++)
        for (const struct command *const *command = group->commands; *command; command++) {
            if (text_equal((*command)->name, name))
                return *command;
            texts_add(call->arena, &names, (*command)->name);
        }
    const char *const nearest = texts_nearest(&names, name);
    const bool is_option = *name == '-';
    if (nearest && !text_equal(nearest, name))
        call_misuse(call, "unknown %s \"%s\"; did you mean \"%s\"?", is_option ? "option" : "command", name,
                    nearest);
    call_misuse(call, is_option ? "a command must come before \"%s\"" : "unknown command \"%s\"", name);
}

/* The words in the longest of the usage's alternatives, unless one of them may be repeated. */
static size_t most_operands(struct arena *arena, const char *usage)
{
    const struct texts forms = usage ? texts_split(arena, usage, " | ") : (struct texts){0};
    size_t most = 0;
    ARRAY_EACH (form, &forms)
        most = MAX(most, strstr(*form, "...") ? SIZE_MAX : texts_split(arena, *form, " ").count);
    return most;
}

static enum status run_command(struct call *call, int count)
{
    const struct command *const command = call->command = find_command(call, call->words[0]);
    if (!read_arguments(call, count)) {
        help_print_command(command);
        return STATUS_OK;
    }
    if (!call->operands.count && command->usage && *command->usage != '[')
        call_misuse(call, "%s needs %s", command->name, command->usage);
    const size_t most = most_operands(call->arena, command->usage);
    if (call->operands.count > most)
        call_misuse(call, "unexpected argument \"%s\"", call->operands.items[most]);
    return command->run(call);
}

static bool asks_help(const char *word)
{
    return text_equal(word, "help") || text_equal(word, "--help") || text_equal(word, "-h");
}

int main(int argc, char **argv)
{
    SCOPED_ARENA(arena);
    struct call call = {.arena = arena, .words = argv + 1};
    enum status status = argc < 2 ? STATUS_USAGE : STATUS_OK;
    if (argc < 2)
        help_print_overview(stderr);
    else if (text_equal(argv[1], "--version"))
        puts(PACKAGE_STRING);
    else if (!asks_help(argv[1]))
        status = run_command(&call, argc - 1);
    else if (!argv[2] || asks_help(argv[2]))
        help_print_overview(stdout);
    else
        help_print_command(find_command(&call, argv[2]));
    return (int)print_flush(status);
}
