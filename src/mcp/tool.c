#include "mcp/tool.h"

#include "event/thread_name.h"
#include "store/repositories.h"

static void end(struct tool_call *call, const char *failure)
{
    log_write(call->tool->frequent && !failure ? LOG_LEVEL_DEBUG : LOG_LEVEL_INFO, "tool_called",
              VALUES("agent", call->agent->name, "tool", call->tool->name, "repository", call->repository,
                     "number", json_object_get_string(json_at(call->arguments, "number")), "outcome",
                     failure ? "failed" : "done", "cause", failure));
    json_object *const result = json_new_object(call->arena);
    json_object *const item = json_put_object(json_put_array(result, "content"), NULL);
    json_put_string(item, "type", "text");
    json_put_string(item, "text", json_print(call->arena, call->result));
    json_put_bool(result, "isError", failure != NULL);
    call->reply(call->http, result);
}

void tool_succeed(struct tool_call *call)
{
    end(call, NULL);
}

void tool_fail(struct tool_call *call, const char *format, ...)
{
    const char *const words = TEXT_OF_ARGUMENTS(call->arena, format);
    const char *const cause = redact_text(call->arena, call->config->policy.redactor, words);
    call->result = json_new_object(call->arena);
    json_put_string(call->result, "error", cause);
    end(call, cause);
}

bool tool_is_open_to(const struct tool *tool, const struct policy *policy, const struct agent *agent)
{
    return (!tool->publishes || agent->may_publish) &&
           (!tool->kind || policy_serves_kind(policy, tool->kind));
}

bool tool_takes_kind(const struct tool_call *call, const struct thread_kind *kind, struct error *refusal)
{
    if (!policy_serves_kind(&call->config->policy, kind))
        return FAIL(refusal, "the router serves no %ss until the operator adds \"%s\" to threads", kind->noun,
                    kind->name);
    return !call->tool->kind || call->tool->kind == kind ||
           FAIL(refusal,
                "%s is only for %ss; read this %s with thread_get, and answer it with the handoff_ tools",
                call->tool->name, call->tool->kind->noun, kind->noun);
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
    call->repository = call->known.name = call->history.thread.repository = repository;
    return true;
}

bool tool_may_see(const struct tool_call *call, const struct repository *repository, struct error *refusal)
{
    const struct policy *const policy = &call->config->policy;
    if (!policy_serves(policy, repository))
        return FAIL(refusal, "%s is not among the router's repositories", repository->name);
    return policy_lets_see(policy, call->agent, repository) ||
           FAIL(refusal, "%s is not among the repositories of %s", repository->name, call->agent->name);
}

/* The configuration may know it by an earlier name. */
static bool look_up_repository(struct transaction *tx, struct tool_call *call, struct error *refusal)
{
    call->known = repositories_by_name(tx->db, call->arena, call->repository);
    return tool_may_see(call, &call->known, refusal);
}

static void run_step(struct transaction *tx, void *context)
{
    struct tool_call *const call = context;
    call->refused = !call->step(tx, call, &call->refusal);
}

static void go_on(const struct error *failure, void *context)
{
    struct tool_call *const call = context;
    if (failure)
        tool_fail(call, "the store failed%s: %s",
                  call->tool->nature == TOOL_READS ? "" : ", and nothing was sent", failure->message);
    else if (call->refused)
        tool_fail(call, "%s", call->refusal.message);
    else
        call->next(call);
}

void tool_transact(struct tool_call *call, bool writes, tool_step *step, tool_next *next)
{
    call->step = step;
    call->next = next;
    (writes ? workers_write : workers_read)(call->api->workers,
                                            (struct task){.run = run_step, .done = go_on, .context = call});
}

void tool_start(struct api_call *http, const struct tool *tool, json_object *arguments, tool_reply *reply)
{
    struct tool_call *const call = ARENA_MAKE(http->arena, struct tool_call, http->arena, http->api,
                                              http->config, http->agent, tool, .http = http, .reply = reply);
    call->result = json_new_object(call->arena);
    call->arguments = tool_check_arguments(call->arena, tool, arguments, &call->refusal);
    call->history.thread.number = json_number_at(call->arguments, "number");
    if (tool->kind && !tool_takes_kind(call, tool->kind, &call->refusal))
        tool_fail(call, "%s is off: %s", tool->name, call->refusal.message);
    else if (!tool_is_open_to(tool, &call->config->policy, call->agent))
        tool_fail(call, "%s is off until the operator sets may_publish = true for %s", tool->name,
                  call->agent->name);
    else if (!call->arguments || !find_repository(call, &call->refusal))
        tool_fail(call, "%s", call->refusal.message);
    else if (call->repository && !tool_may_see(call, &call->known, &call->refusal))
        tool_transact(call, false, look_up_repository, tool->start);
    else
        tool->start(call);
}
