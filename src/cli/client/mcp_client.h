/* A running router's tools, for commands that act as an agent. Whatever returns NULL has printed why. */
#pragma once

#include "cli/client/remote.h"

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
