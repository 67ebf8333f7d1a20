#include "mcp/tool.h"

#include "event/thread_name.h"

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
    call->reply(call->http, call->id, result);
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

struct tool_task {
    struct tool_call *call;
    tool_step *step;
    tool_next *next;
    bool refused;
    struct error refusal;
};

static void run_step(struct transaction *tx, void *context)
{
    struct tool_task *const task = context;
    task->refused = !task->step(tx, task->call, &task->refusal);
}

static void go_on(const struct error *failure, void *context)
{
    const struct tool_task *const task = context;
    if (failure)
        tool_fail(task->call, "the store failed%s: %s",
                  task->call->tool->nature == TOOL_READS ? "" : ", and nothing was sent", failure->message);
    else if (task->refused)
        tool_fail(task->call, "%s", task->refusal.message);
    else
        task->next(task->call);
}

void tool_transact(struct tool_call *call, bool writes, tool_step *step, tool_next *next)
{
    struct tool_task *const task = ARENA_NEW(call->arena, struct tool_task);
    *task = (struct tool_task){call, step, .next = next};
    (writes ? workers_write : workers_read)(call->api->workers,
                                            (struct task){.run = run_step, .done = go_on, .context = task});
}

void tool_start(struct tool_call *call)
{
    const struct tool *const tool = call->tool;
    struct error error;
    call->arguments = tool_check_arguments(call->arena, tool, call->arguments, &error);
    if (!tool_is_open_to(tool, call->agent))
        tool_fail(call, "%s is off until the operator sets may_publish = true for %s", tool->name,
                  call->agent->name);
    else if (!call->arguments || !find_repository(call, &error))
        tool_fail(call, "%s", error.message);
    else
        tool->start(call);
}
