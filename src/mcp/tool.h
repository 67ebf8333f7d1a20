/* One call of a tool, from its checks to its answer. */
#pragma once

#include "api/route.h"
#include "github/read/history.h"
#include "mcp/tool_schema.h"

/* Ends in NULL. */
extern const struct tool *const tools[];

/* In a transaction. It refuses only before it has changed anything. */
typedef bool tool_step(struct transaction *tx, struct tool_call *call, struct error *refusal);
typedef void tool_next(struct tool_call *call);
/* Says why the call cannot go on; or NULL. */
typedef const char *tool_check(struct tool_call *call);
typedef void tool_reply(struct api_call *http, json_object *result);

struct tool_call {
    struct arena *arena; /* lasts until the call ends */
    const struct api *api;
    const struct config *config;
    const struct agent *agent; /* the caller */
    const struct tool *tool;
    json_object *arguments;  /* once checked, with each number's usual value filled in */
    const char *repository;  /* "owner/repo", checked to be served; NULL unless both were given */
    struct repository known; /* what is known of it: at least the name */
    json_object *result;     /* starts as an empty object */
    void *context;           /* the tool's own */
    json_object *data;       /* GitHub's answer to the last query */
    const char *own_login;   /* the router's, once GitHub has answered; it may be NULL */
    struct history history; /* of the thread that the arguments name. It has posts only if GitHub was asked */
    struct api_call *http;
    tool_reply *reply;

    /* Of the transaction, or the read from GitHub, that is under way. */
    tool_step *step;
    tool_check *check;
    tool_next *instead; /* if set, it follows a read that may well succeed another time */
    tool_next *next;
    bool refused;
    struct error refusal;
};

/* For the transport: checks the caller's right and the arguments, which may be NULL, and starts the tool. */
void tool_start(struct api_call *http, const struct tool *tool, json_object *arguments, tool_reply *reply);
/* Runs the step, and then on the loop goes on with next, unless a failure or a refusal has ended the call. */
void tool_transact(struct tool_call *call, bool writes, tool_step *step, tool_next *next);
bool tool_may_see(const struct tool_call *call, const struct repository *repository, struct error *refusal);
bool tool_is_open_to(const struct tool *tool, const struct policy *policy, const struct agent *agent);
/* Refuses a thread of a kind that is not served, or that the tool is not for. */
bool tool_takes_kind(const struct tool_call *call, const struct thread_kind *kind, struct error *refusal);

/* Each ends the call, and logs it with the agent's name. */
void tool_succeed(struct tool_call *call);
PRINTF_LIKE(2) void tool_fail(struct tool_call *call, const char *format, ...);
