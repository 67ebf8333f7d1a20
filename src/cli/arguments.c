#include "cli/arguments.h"

#include <getopt.h>
#include <limits.h>
#include <string.h>

const struct command_option help_option = {.name = "help", .letter = 'h', .help = "Print this help."};

/* The command's options and then --help, as getopt_long takes them. Each has a code: its letter, if any. */
struct grammar {
    ARRAY(struct option) options;
    struct buffer letters;
    struct texts names;
};

enum {
    CODE_OPERAND = 1,
    CODE_FIRST_UNLETTERED = UCHAR_MAX + 1
};

static void add_option(struct arena *arena, struct grammar *grammar, const struct command_option *option)
{
    const int code = option->letter ? option->letter : CODE_FIRST_UNLETTERED + (int)grammar->options.count;
    *ARRAY_ADD(arena, &grammar->options) =
        (struct option){option->name, option->value ? required_argument : no_argument, NULL, code};
    texts_add(arena, &grammar->names, option->name);
    if (option->letter)
        buffer_format(&grammar->letters, "%c%s", option->letter, option->value ? ":" : "");
}

static struct grammar grammar_of(struct arena *arena, const struct command *command)
{
    struct grammar grammar = {.letters.arena = arena};
    /* Options may follow operands even under POSIXLY_CORRECT, and getopt_long prints nothing. */
    buffer_add(&grammar.letters, "-:");
    for (const struct command_option *option = command->options; option->name; option++)
        add_option(arena, &grammar, option);
    add_option(arena, &grammar, &help_option);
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

static enum arguments_result refuse_option(const struct call *call, const struct grammar *grammar,
                                           const struct option *option, const char *word)
{
    const char *const typed = text_slice(call->arena, word, strcspn(word, "="));
    const char *const nearest = texts_nearest(&grammar->names, typed + strspn(typed, "-"));
    if (option)
        print_misuse(call->command, "--%s %s value", option->name, option->has_arg ? "needs a" : "takes no");
    else if (nearest)
        print_misuse(call->command, "unknown option \"%s\"; did you mean \"--%s\"?", typed, nearest);
    else
        print_misuse(call->command, "unknown option \"%s\"", typed);
    return ARGUMENTS_WRONG;
}

static enum arguments_result count_operands(const struct call *call)
{
    const struct command *const command = call->command;
    if (call->operands.count < command->least_operands)
        print_misuse(command, "%s needs %s", command->name, command->usage);
    else if (call->operands.count > command->most_operands)
        print_misuse(command, "unexpected argument \"%s\"", call->operands.items[command->most_operands]);
    else
        return ARGUMENTS_READ;
    return ARGUMENTS_WRONG;
}

enum arguments_result arguments_read(struct call *call, int argc, char **argv)
{
    struct grammar grammar = grammar_of(call->arena, call->command);
    const char *const letters = buffer_text(&grammar.letters);
    call->values = arena_alloc(call->arena, grammar.options.count * sizeof *call->values);
    for (int code, at = 1; (code = getopt_long(argc, argv, letters, grammar.options.items, NULL)) != -1;
         at = optind) {
        const struct option *const option = option_with(&grammar, code);
        if (code == help_option.letter)
            return ARGUMENTS_ASK_HELP;
        if (code == CODE_OPERAND)
            texts_add(call->arena, &call->operands, optarg);
        else if (!option)
            return refuse_option(call, &grammar, option_with(&grammar, optopt), argv[at]);
        else if (option->has_arg && text_empty(optarg)) /* as from a shell variable that is not set */
            return refuse_option(call, &grammar, option, argv[at]);
        else
            texts_add(call->arena, &call->values[option - grammar.options.items], text_or(optarg, ""));
    }
    while (optind < argc)
        texts_add(call->arena, &call->operands, argv[optind++]);
    return count_operands(call);
}
