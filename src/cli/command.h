/* A command describes itself once. Its arguments are parsed, and its help is written, from that. */
#pragma once

#include "base/json.h"
#include "config/config.h"

enum status {
    STATUS_OK,
    STATUS_FAILED, /* or a negative finding */
    STATUS_USAGE,
};

enum command_group {
    GROUP_RUNNING,
    GROUP_SETTING_UP,
    GROUP_TUNING,
    GROUP_OPERATING,
    GROUP_AGENTS,
    GROUP_COUNT,
};

struct command_option {
    const char *name;
    const char *value; /* what help calls it; NULL for a flag */
    const char *help;
    char letter;
};

/* clang-format off */
#define OPTION_CONFIG {.name = "config", .letter = 'c', .value = "FILE", .help = \
    "The configuration. By default $RJ_ROUTER_CONFIG, else ./rj-router.conf if it exists, else " \
    SYSTEM_CONFIG "."}
#define OPTION_JSON {.name = "json", .help = "Print JSON."}
/* clang-format on */
#define SYSTEM_CONFIG SYSCONFDIR "/rj-router/rj-router.conf"

struct example {
    const char *arguments; /* what follows the command's name */
    const char *purpose;
};

struct call;

/* Both tables end in a zeroed row. Every command also takes --help. */
struct command {
    const char *name;
    enum command_group group;
    const char *summary;
    const char *usage; /* the operands, as "FILE..." */
    size_t least_operands, most_operands;
    const char *description;
    const struct command_option *options;
    const struct example *examples;
    enum status (*run)(const struct call *call);
    /* Optional: has the last word on arguments that could not be read. They end in NULL. */
    enum status (*after_misuse)(char *const *words);
};

/* One run of a command. */
struct call {
    struct arena *arena;
    const struct command *command;
    struct texts *values; /* a list for each of the command's options */
    struct texts operands;
};

/* NULL if the option was not given, and "" for a flag that was. The command must have the option. */
const char *call_option(const struct call *call, const char *name);
/* Every value of an option that may be repeated. */
struct texts call_options(const struct call *call, const char *name);

const char *call_config_path(const struct call *call);
/* Prints the configuration's problems. The caller releases what is not NULL. */
const struct config *call_load_config(const struct call *call, enum config_needs needs);

/* These write to standard output and standard error, with whatever could upset a terminal spelled out. */
PRINTF_LIKE(1) void print_line(const char *format, ...);
void print_json(json_object *value);
PRINTF_LIKE(1) enum status print_failure(const char *format, ...);
/* Only on a terminal: replaces the last such line. The empty text removes it. */
void print_progress(const char *text);
/* Also says where help is. The command may be NULL. */
PRINTF_LIKE(2) enum status print_misuse(const struct command *command, const char *format, ...);
