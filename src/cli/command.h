/* A command describes itself once. Its arguments are parsed, and its help is written, from that. */
#pragma once

#include "base/json.h"
#include "config/config.h"

enum status {
    STATUS_OK,
    STATUS_FAILED, /* or a negative finding */
    STATUS_USAGE,
};

struct command_option {
    const char *name;
    const char *value; /* what help calls it; NULL for a flag */
    const char *help;
    char letter;
};

/* clang-format off */
#define OPTION(name, value, help) {name, value, help, 0}
#define FLAG(name, help) OPTION(name, NULL, help)
#define OPTION_CONFIG {.name = "config", .letter = 'c', .value = "FILE", .help = \
    "The configuration. By default $RJ_ROUTER_CONFIG, else ./rj-router.conf if it exists, else " \
    SYSTEM_CONFIG "."}
#define OPTION_HELP {.name = "help", .letter = 'h', .help = "Print this help."}
#define OPTION_JSON FLAG("json", "Print JSON.")
/* clang-format on */
#define SYSTEM_CONFIG SYSCONFDIR "/rj-router/rj-router.conf"

struct example {
    const char *arguments; /* what follows the command's name */
    const char *purpose;
};

#define OPTIONS(...) ((const struct command_option[]){__VA_ARGS__, OPTION_HELP, {0}})
#define EXAMPLES(...) ((const struct example[]){__VA_ARGS__, {0}})

struct call;

/* OPTIONS and EXAMPLES make the two tables, which end in a zeroed row. */
struct command {
    const char *name;
    const char *summary;
    const char *usage; /* the operands, as "FILE..." or "[show ID | drop ID]"; it also sets their number */
    const char *description;
    const struct command_option *options;
    const struct example *examples;
    enum status (*run)(const struct call *call);
    /* Optional: call_exit calls it, and exits with the status that it returns. */
    enum status (*on_failure)(const struct call *call, enum status status);
};

/* One run of a command. */
struct call {
    struct arena *arena;
    const struct command *command;
    char **words;         /* the command's name and its arguments as typed, ending in NULL */
    struct texts *values; /* a list for each of the command's options */
    struct texts operands;
};

/* NULL if the option was not given, and "" for a flag that was. The command must have the option. */
const char *call_option(const struct call *call, const char *name);
/* Every value of an option that may be repeated. */
struct texts call_options(const struct call *call, const char *name);

const char *call_config_path(const struct call *call);
/* Prints the configuration's problems, and exits if there was an error. */
const struct config *call_config(const struct call *call, enum config_needs needs);

/* Prints the value as JSON if --json was given, and else with the printer. */
typedef void call_printer(const struct call *call, json_object *value);
enum status call_print(const struct call *call, json_object *value, call_printer *print);

/* These end the process. The last two first print the reason. */
_Noreturn void call_exit(const struct call *call, enum status status);
PRINTF_LIKE(2) _Noreturn void call_fail(const struct call *call, const char *format, ...);
PRINTF_LIKE(2) _Noreturn void call_misuse(const struct call *call, const char *format, ...);
/* Flushes standard output. Gives the status, or a failure if some output was lost. */
enum status print_flush(enum status status);

/* These write to standard output and standard error, with whatever could upset a terminal spelled out. */
PRINTF_LIKE(1) void print_line(const char *format, ...);
void print_json(json_object *value);
PRINTF_LIKE(1) enum status print_failure(const char *format, ...);
/* Only on a terminal: replaces the last such line. The empty text removes it. */
void print_progress(const char *text);
