/* A tool describes itself once. Its input schema, and the checks on its arguments, follow from that. */
#pragma once

#include "event/kinds.h"
#include "post/meta.h"

enum argument_type {
    ARGUMENT_TEXT,
    ARGUMENT_NUMBER,
    ARGUMENT_TEXTS, /* an array, or one string */
};

struct tool_argument {
    const char *name;
    enum argument_type type;
    const char *help;
    bool required;
    int64_t least, most, usual; /* of a number; a most of 0 is no bound, a usual of 0 no default */
    const char *const *choices; /* of a text; or NULL */
};

/* clang-format off */
#define REPOSITORY_ARGUMENTS \
    {"owner", ARGUMENT_TEXT, "The user or organization that owns the repository.", .required = true}, \
    {"repo", ARGUMENT_TEXT, "The repository's name, without its owner.", .required = true}
#define NUMBER_ARGUMENT \
    {"number", ARGUMENT_NUMBER, "The thread's number, as in its URL.", .required = true, .least = 1, \
     .most = INT32_MAX}
/* clang-format on */

enum tool_nature {
    TOOL_READS,
    TOOL_ADDS,
    TOOL_REPLACES, /* destructive, in MCP's words */
};

struct tool_call;

struct tool {
    const char *name, *description;
    const struct thread_kind *kind;     /* the only kind of thread that it is for; or NULL */
    struct tool_argument arguments[16]; /* a zeroed row must be left at the end */
    enum tool_nature nature;
    bool idempotent; /* a write that changes nothing more when it is repeated, however much later */
    bool local;      /* it reaches only the router's store, and not GitHub */
    bool frequent;   /* agents call it every few seconds, so only its failures are worth a line in the log */
    bool publishes;  /* only for an agent with may_publish */
    enum message_type posts; /* for a tool that posts a comment */
    /* On the loop's thread, with checked arguments. It must end the call, now or later. */
    void (*start)(struct tool_call *call);
};

/* Fills in the tool's entry in tools/list. */
void tool_describe(const struct tool *tool, json_object *entry);
/* The arguments, with numbers as numbers; or NULL. A null counts as left out. */
json_object *tool_check_arguments(struct arena *arena, const struct tool *tool, json_object *given,
                                  struct error *error);
/* Says that the name is unknown, with the nearest of the names, or else all of them. */
const char *tool_unknown_name(struct arena *arena, const char *noun, const char *name,
                              const struct texts *names);
