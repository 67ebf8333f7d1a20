/* An agent's tool describes itself once. Its input schema, and the checks on its arguments, follow from that.
 */
#pragma once

#include "api/route.h"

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
    {"number", ARGUMENT_NUMBER, "The discussion's number, as in its URL.", .required = true, .least = 1, \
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
    const struct tool_argument *arguments; /* ends in a zeroed row */
    enum tool_nature nature;
    bool idempotent; /* a write that changes nothing more when it is repeated, however much later */
    bool local;      /* it reaches only the router's store, and not GitHub */
    bool publishes;  /* only for an agent with may_publish */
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

/* For the transport: checks the caller's right and the arguments, which may be NULL, and starts the tool. */
void tool_start(struct api_call *api, json_object *id, const struct tool *tool, json_object *arguments);
bool tool_is_open_to(const struct tool *tool, const struct agent *agent);

/* Each ends the call, and logs it with the agent's name. */
void tool_succeed(struct tool_call *call);
PRINTF_LIKE(2) void tool_fail(struct tool_call *call, const char *format, ...);
