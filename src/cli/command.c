#include "cli/command.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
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

const struct config *call_config(const struct call *call, enum config_needs needs)
{
    const char *const path = call_config_path(call);
    struct problems problems = {0};
    const struct config *const config = config_load(call->arena, path, needs, &problems);
    problems_print(stderr, &problems);
    if (!config && text_equal(path, SYSTEM_CONFIG) && access(path, F_OK) != 0)
        print_failure("name the configuration with -c FILE or in $RJ_ROUTER_CONFIG");
    if (!config)
        call_exit(call, STATUS_FAILED);
    return config;
}

enum status call_print(const struct call *call, json_object *value, call_printer *print)
{
    if (call_option(call, "json"))
        print_json(value);
    else
        print(call, value);
    return STATUS_OK;
}

__attribute__((format(printf, 3, 0))) static void print_to(FILE *out, const char *prefix, const char *format,
                                                           va_list arguments)
{
    SCOPED_ARENA(arena);
    fprintf(out, "%s%s\n", prefix, text_printable(arena, text_format_list(arena, format, arguments), false));
}

/* For the body of a function whose last named parameter is the format. */
#define PRINT_ARGUMENTS(out, prefix, format)                                                                 \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    print_to(out, prefix, format, arguments);                                                                \
    va_end(arguments)

void print_line(const char *format, ...)
{
    PRINT_ARGUMENTS(stdout, "", format);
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
    PRINT_ARGUMENTS(stderr, PACKAGE_NAME ": ", format);
    return STATUS_FAILED;
}

enum status print_flush(enum status status)
{
    if (fflush(stdout) != 0)
        return print_failure("cannot write to standard output: %s", strerror(errno));
    return ferror(stdout) ? print_failure("cannot write to standard output") : status;
}

void call_exit(const struct call *call, enum status status)
{
    if (call->command && call->command->on_failure)
        status = call->command->on_failure(call, status);
    /* Unlike exit, this runs no leak check, which would report the arenas that the callers still hold. */
    _Exit((int)print_flush(status));
}

void call_fail(const struct call *call, const char *format, ...)
{
    PRINT_ARGUMENTS(stderr, PACKAGE_NAME ": ", format);
    call_exit(call, STATUS_FAILED);
}

void call_misuse(const struct call *call, const char *format, ...)
{
    PRINT_ARGUMENTS(stderr, PACKAGE_NAME ": ", format);
    fprintf(stderr, "See '" PACKAGE_NAME " help%s%s'.\n", call->command ? " " : "",
            call->command ? call->command->name : "");
    call_exit(call, STATUS_USAGE);
}
