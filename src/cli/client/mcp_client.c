#include "cli/client/mcp_client.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"

enum {
    LONGEST_TOKEN = 4096,
    ANSWER_TIMEOUT = 120 * SECOND, /* beyond the time that a tool was asked to wait */
};

struct remote mcp_client_open(const struct call *call)
{
    const char *const url = text_or(call_option(call, "url"), getenv("RJ_ROUTER_URL"));
    if (text_empty(url))
        call_fail(call, "say where the router is, with --url or $RJ_ROUTER_URL");
    struct remote remote = remote_at_url(call, url);
    /* The URL from an MCP client's settings will do too. */
    const char *const last = strrchr(remote.url, '/');
    if (text_equal(last, "/mcp") && last[-1] != '/')
        remote.url = text_slice(call->arena, remote.url, (size_t)(last - remote.url));

    const char *const path = call_option(call, "token-file");
    struct error error;
    const char *const token = path ? file_read(call->arena, path, LONGEST_TOKEN, NULL, &error)
                                   : text_or(getenv(TOKEN_VARIABLE), "");
    if (!token)
        call_fail(call, "%s", error.message);
    remote_set_token(&remote, text_trim(call->arena, token),
                     path ? text_format(call->arena, "the token in %s", path) : "$" TOKEN_VARIABLE);
    if (!*remote.token)
        call_fail(call,
                  "no token: put the agent's in $" TOKEN_VARIABLE ", or in the file that --token-file names");
    return remote;
}

static json_object *ask(const struct remote *remote, struct arena *arena, const char *method,
                        json_object *params, int64_t wait)
{
    json_object *const message = json_new_object(arena);
    json_put_string(message, "jsonrpc", "2.0");
    json_put_number(message, "id", 1);
    json_put_string(message, "method", method);
    json_put(message, "params", params);
    json_object *const answer = remote_try(remote, arena, "/mcp", message, wait + ANSWER_TIMEOUT);
    json_object *const result = json_at(answer, "result");
    if (answer && !result)
        print_failure("%s", text_or(json_string_at(answer, "error.message"), "the answer is not MCP"));
    return result;
}

json_object *mcp_client_list(const struct remote *remote, struct arena *arena)
{
    json_object *const result = ask(remote, arena, "tools/list", NULL, 0);
    if (result && !json_at(result, "tools"))
        print_failure("the answer is not a list of tools");
    return json_at(result, "tools");
}

json_object *mcp_client_call(const struct remote *remote, struct arena *arena, const char *tool,
                             json_object *arguments, int64_t wait)
{
    json_object *const params = json_new_object(arena);
    json_put_string(params, "name", tool);
    json_put(params, "arguments", arguments);
    json_object *const result = ask(remote, arena, "tools/call", params, wait);
    if (!result)
        return NULL;
    const char *const text = text_or(json_string_at(result, "content.0.text"), "");
    json_object *const content = json_parse_or_null(arena, text);
    if (content && !json_true_at(result, "isError"))
        return content;
    print_failure("%s", text_or(json_string_at(content, "error"), "the answer is not a tool's result"));
    return NULL;
}
