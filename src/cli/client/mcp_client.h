/* A running router's tools, for commands that act as an agent. Whatever returns NULL has printed why. */
#pragma once

#include "cli/client/remote.h"
#include "net/client.h"

/* clang-format off */
#define MCP_CLIENT_OPTIONS \
    OPTION("url", "URL", \
        "The router's admin listener, as http://HOST:PORT or unix:PATH. By default $RJ_ROUTER_URL."), \
    OPTION("token-file", "FILE", "Holds the agent's token. By default it is in $RJ_ROUTER_TOKEN.")
/* clang-format on */

/* The command must have MCP_CLIENT_OPTIONS. No configuration is read, and nothing is sent yet. */
struct remote mcp_client_open(const struct call *call);
/* The array of the tools that the agent may use, as MCP describes them. */
json_object *mcp_client_list(const struct remote *remote, struct arena *arena);
/* The tool's result. wait is how long the tool was asked to hold the call, in milliseconds. */
json_object *mcp_client_call(const struct remote *remote, struct arena *arena, const char *tool,
                             json_object *arguments, int64_t wait);

/* It lives until the callback returns. */
struct mcp_reply {
    json_object *result; /* or NULL, with a failure */
    const char *failure;
    bool refused; /* by the tool, so the same call would fail again */
    bool denied;  /* the token is not accepted */
};
typedef void mcp_callback(const struct mcp_reply *reply, void *context);

/* Carries one call at a time on an event loop, and prints nothing. Set the first three members. */
struct mcp_line {
    const struct remote *remote;
    struct http_client *http;
    void *context;
    mcp_callback *callback;
    struct http_call *pending;
};

/* Drops any pending call first. */
void mcp_client_send(struct mcp_line *line, const char *tool, json_object *arguments, int64_t timeout,
                     mcp_callback *callback);
/* The pending call, if there is one, is never called back. */
void mcp_client_drop(struct mcp_line *line);
