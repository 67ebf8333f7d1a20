#include "mcp/tools/fetch.h"

static bool can_ask(struct tool_call *call)
{
    if (call->api->sender->github)
        return true;
    tool_fail(call, "%s",
              call->api->dry_run ? "a dry run does not talk to GitHub" : "the router is stopping");
    return false;
}

/* If not, it has ended the call. GitHub follows a repository that moved, so its present name counts. */
static bool succeeded(struct tool_call *call, struct github_verdict verdict, const char *present_name)
{
    const struct github *const github = call->api->sender->github;
    call->own_login = github ? text_copy(call->arena, github_login(github)) : NULL;
    if (verdict.kind != GITHUB_DONE)
        tool_fail(call, "%s cannot be read: %s%s%s", call->repository, verdict.cause,
                  verdict.wait ? "; GitHub asks to wait " : "",
                  verdict.wait ? duration_format(call->arena, verdict.wait) : "");
    else if (!policy_covers(&call->config->policy, text_or(present_name, call->repository)))
        tool_fail(call, "%s has moved out of the router's repositories", call->repository);
    else
        return can_ask(call);
    return false;
}

static void on_reply(const struct github_reply *reply, void *context)
{
    struct tool_call *const call = context;
    call->data = json_own(call->arena, json_object_get(json_at(reply->json, "data")));
    const bool lacks_node =
        reply->verdict.kind == GITHUB_MISSING && json_object_object_get_ex(call->data, "node", NULL);
    if (lacks_node || succeeded(call, reply->verdict, json_string_at(call->data, "repository.nameWithOwner")))
        call->next(call);
}

void fetch_query(struct tool_call *call, const char *query, json_object *variables, tool_next *next)
{
    call->next = next;
    if (can_ask(call))
        github_graphql(call->api->sender->github, &(struct github_place){.repository = call->repository},
                       query, variables, on_reply, call);
}

static void on_history(struct github_verdict verdict, void *context)
{
    struct tool_call *const call = context;
    if (succeeded(call, verdict, call->history.thread.repository))
        call->next(call);
}

void fetch_history(struct tool_call *call, tool_next *next)
{
    struct event *const thread = &call->history.thread;
    *thread = (struct event){.repository = thread->repository, .number = thread->number};
    call->next = next;
    if (can_ask(call))
        history_read(call->arena, call->api->sender->github, &call->history, on_history, call);
}

/* A lookup that fails at the labels may still have brought the categories. */
static void on_catalog(struct github_verdict verdict, void *context)
{
    struct tool_call *const call = context;
    const char *const lack = call->api->sender->github ? call->check(call) : "the router is stopping";
    if (!lack)
        call->next(call);
    else if (succeeded(call, verdict, NULL))
        tool_fail(call, "%s", lack);
}

struct catalog *fetch_cached(const struct tool_call *call)
{
    return catalog_of(call->api->sender->github, call->history.thread.repository);
}

void fetch_catalog(struct tool_call *call, tool_check *check, tool_next *next)
{
    if (!can_ask(call))
        return;
    call->check = check;
    call->next = next;
    if (check(call))
        catalog_refresh(call->arena, fetch_cached(call), 0, on_catalog, call);
    else
        next(call);
}

json_object *fetch_category(const struct tool_call *call)
{
    const char *const wanted = json_string_at(call->arguments, "category");
    const char *const id = text_or(catalog_id(fetch_cached(call), CATALOG_CATEGORIES, wanted), wanted);
    JSON_EACH (category, catalog_categories(fetch_cached(call)))
        if (text_equal_nocase(json_string_at(category.value, "id"), id))
            return category.value;
    return NULL;
}
