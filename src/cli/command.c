#include "cli/command.h"

#include <stdlib.h>
#include <unistd.h>

struct texts call_options(const struct call *call, const char *name)
{
    for (size_t i = 0; call->command->options[i].name; i++)
        if (text_equal(call->command->options[i].name, name))
            return call->values[i];
    abort();
}

const char *call_option(const struct call *call, const char *name)
{
    const struct texts values = call_options(call, name);
    return values.count ? values.items[values.count - 1] : NULL;
}

const char *call_config_path(const struct call *call)
{
    static const char here[] = "rj-router.conf";
    const char *const named = text_or(call_option(call, "config"), getenv("RJ_ROUTER_CONFIG"));
    return text_or(named, access(here, F_OK) == 0 ? here : SYSTEM_CONFIG);
}

const struct config *call_load_config(const struct call *call, enum config_needs needs)
{
    const char *const path = call_config_path(call);
    struct problems problems = {0};
    const struct config *const config = config_load(call->arena, path, needs, &problems);
    problems_print(stderr, &problems);
    if (!config && text_equal(path, SYSTEM_CONFIG) && access(path, F_OK) != 0)
        print_failure("name the configuration with -c FILE or in $RJ_ROUTER_CONFIG");
    return config;
}

__attribute__((format(printf, 3, 0))) static void print_to(FILE *out, const char *prefix, const char *format,
                                                           va_list arguments)
{
    SCOPED_ARENA(arena);
    struct buffer line = {.arena = arena};
    buffer_format_list(&line, format, arguments);
    fprintf(out, "%s%s\n", prefix, text_printable(arena, buffer_text(&line), false));
}

void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_to(stdout, "", format, arguments);
    va_end(arguments);
}

void print_json(json_object *value)
{
    SCOPED_ARENA(arena);
    puts(text_printable(arena, json_print_pretty(arena, value), true));
}

void print_progress(const char *text)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[K%s", text);
}

enum status print_failure(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_to(stderr, PACKAGE_NAME ": ", format, arguments);
    va_end(arguments);
    return STATUS_FAILED;
}

enum status print_misuse(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_to(stderr, PACKAGE_NAME ": ", format, arguments);
    va_end(arguments);
    fprintf(stderr, "See '" PACKAGE_NAME " help%s%s'.\n", command ? " " : "", command ? command->name : "");
    return STATUS_USAGE;
}
