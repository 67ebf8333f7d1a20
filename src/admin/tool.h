/* An agent's tool describes itself once. Its input schema, and the checks on its arguments, follow from that.
 */
#pragma once

#include "admin/route.h"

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
    int64_t least, most, usual; /* of a number */
    const char *const *choices; /* of a text; or NULL */
};

enum tool_nature {
    TOOL_READS,
    TOOL_ADDS,
    TOOL_REPLACES, /* destructive, in MCP's words */
};

struct tool_call;

struct tool {
    const char *name, *description;
    const struct tool_argument *arguments; /* ends in a zeroed row */
    enum tool_nature nature;
    bool publishes; /* only for an agent with may_publish */
    /* On the loop's thread, with checked arguments. It must end the call, now or later. */
    void (*start)(struct tool_call *call);
};

/* Ends in NULL. */
extern const struct tool *const tools[];

struct tool_call {
    struct arena *arena; /* lasts until the call ends */
    struct daemon *daemon;
    const struct config *config; /* retained for the call */
    const struct agent *agent;   /* the caller */
    const struct tool *tool;
    json_object *arguments; /* with each number's usual value filled in */
    const char *repository; /* "owner/repo", checked to be served; NULL unless both were given */
    json_object *result;    /* starts as an empty object */
    struct api_call *api;   /* the transport's own */
    json_object *id;
};

/* Each ends the call, and logs it with the agent's name. */
void tool_succeed(struct tool_call *call);
PRINTF_LIKE(2) void tool_fail(struct tool_call *call, const char *format, ...);
