#include "mcp/tool.h"

#include "event/thread_name.h"
#include "mcp/mcp.h"
#include "mcp/tool_schema.h"

static void end(struct tool_call *call, const char *failure)
{
    LOG(INFO, "tool_called", "agent", call->agent->name, "tool", call->tool->name, "repository",
        call->repository, "number", json_object_get_string(json_at(call->arguments, "number")), "outcome",
        failure ? "failed" : "done", "cause", failure);
    json_object *const result = json_new_object(call->arena);
    json_object *const item = json_put_object(json_put_array(result, "content"), NULL);
    json_put_string(item, "type", "text");
    json_put_string(item, "text", json_print(call->arena, call->result));
    json_put_bool(result, "isError", failure != NULL);
    mcp_reply(call->api, call->id, result);
}

void tool_succeed(struct tool_call *call)
{
    end(call, NULL);
}

void tool_fail(struct tool_call *call, const char *format, ...)
{
    struct buffer words = {.arena = call->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&words, format, arguments);
    va_end(arguments);
    const char *const cause = redact_text(call->arena, call->config->policy.redactor, buffer_text(&words));
    call->result = json_new_object(call->arena);
    json_put_string(call->result, "error", cause);
    end(call, cause);
}

bool tool_is_open_to(const struct tool *tool, const struct agent *agent)
{
    return !tool->publishes || agent->may_publish;
}

static bool find_repository(struct tool_call *call, struct error *error)
{
    const char *const owner = json_string_at(call->arguments, "owner");
    const char *const name = json_string_at(call->arguments, "repo");
    if (!owner || !name)
        return true;
    const char *const repository = text_format(call->arena, "%s/%s", owner, name);
    if (!thread_name_is_repository(repository))
        return FAIL(error, "owner and repo must each be one name, as in github.com/OWNER/REPO");
    if (!policy_covers(&call->config->policy, repository))
        return FAIL(error, "%s is not among the router's repositories", repository);
    call->repository = repository;
    return true;
}

static void release(void *call)
{
    config_release(((struct tool_call *)call)->config);
}

void tool_start(struct api_call *api, json_object *id, const struct tool *tool, json_object *arguments)
{
    struct tool_call *const call = ARENA_NEW(api->arena, struct tool_call);
    *call = (struct tool_call){.arena = api->arena,
                               .daemon = api->daemon,
                               .config = config_retain(daemon_config(api->daemon)),
                               .agent = api->agent,
                               .tool = tool,
                               .result = json_new_object(api->arena),
                               .api = api,
                               .id = id};
    arena_defer(call->arena, release, call);
    struct error error;
    call->arguments = tool_check_arguments(call->arena, tool, arguments, &error);
    if (!tool_is_open_to(tool, call->agent))
        tool_fail(call, "%s is off until the operator sets may_publish = true for %s", tool->name,
                  call->agent->name);
    else if (!call->arguments || !find_repository(call, &error))
        tool_fail(call, "%s", error.message);
    else
        tool->start(call);
}
