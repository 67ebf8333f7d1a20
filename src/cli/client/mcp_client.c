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

static json_object *message_of(struct arena *arena, const char *method, json_object *params)
{
    json_object *const message = json_new_object(arena);
    json_put_string(message, "jsonrpc", "2.0");
    json_put_number(message, "id", 1);
    json_put_string(message, "method", method);
    json_put(message, "params", params);
    return message;
}

static json_object *call_of(struct arena *arena, const char *tool, json_object *arguments)
{
    json_object *const params = json_new_object(arena);
    json_put_string(params, "name", tool);
    json_put(params, "arguments", arguments);
    return message_of(arena, "tools/call", params);
}

/* The tool's result; or NULL, with the reason. */
static json_object *result_of(struct arena *arena, json_object *answer, const char **failure)
{
    json_object *const content = json_parse_or_null(arena, json_string_at(answer, "result.content.0.text"));
    if (content && !json_true_at(answer, "result.isError"))
        return content;
    *failure = json_at(answer, "result")
                   ? text_or(json_string_at(content, "error"), "the answer is not a tool's result")
                   : text_or(json_string_at(answer, "error.message"), "the answer is not MCP");
    return NULL;
}

json_object *mcp_client_list(const struct remote *remote, struct arena *arena)
{
    json_object *const answer =
        remote_try(remote, arena, "/mcp", message_of(arena, "tools/list", NULL), ANSWER_TIMEOUT);
    json_object *const tools = json_at(answer, "result.tools");
    if (answer && !tools)
        print_failure("%s", json_at(answer, "result")
                                ? "the answer is not a list of tools"
                                : text_or(json_string_at(answer, "error.message"), "the answer is not MCP"));
    return tools;
}

json_object *mcp_client_call(const struct remote *remote, struct arena *arena, const char *tool,
                             json_object *arguments, int64_t wait)
{
    json_object *const answer =
        remote_try(remote, arena, "/mcp", call_of(arena, tool, arguments), wait + ANSWER_TIMEOUT);
    const char *failure = NULL;
    json_object *const result = answer ? result_of(arena, answer, &failure) : NULL;
    if (failure)
        print_failure("%s", failure);
    return result;
}

static void replied(const struct http_response *response, void *context)
{
    struct mcp_line *const line = context;
    if (!line->pending)
        return;
    line->pending = NULL;
    SCOPED_ARENA(arena);
    struct error error;
    struct mcp_reply reply = {.failure = error.message, .denied = response->status == 401};
    json_object *const answer = remote_read(line->remote, arena, response, false, &error);
    if (answer)
        reply.result = result_of(arena, answer, &reply.failure);
    if (reply.result)
        reply.failure = NULL;
    reply.refused = answer && reply.failure && !text_starts(reply.failure, "the store failed");
    line->callback(&reply, line->context);
}

void mcp_client_send(struct mcp_line *line, const char *tool, json_object *arguments, int64_t timeout,
                     mcp_callback *callback)
{
    SCOPED_ARENA(arena);
    struct http_request request =
        remote_request(line->remote, arena, "/mcp", json_print(arena, call_of(arena, tool, arguments)));
    request.timeout = timeout;
    mcp_client_drop(line);
    line->callback = callback;
    line->pending = http_send(line->http, &request, replied, line);
}

void mcp_client_drop(struct mcp_line *line)
{
    struct http_call *const pending = line->pending;
    line->pending = NULL;
    if (pending)
        http_abort(pending, "dropped");
}
