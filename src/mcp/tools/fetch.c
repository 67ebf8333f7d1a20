#include "mcp/tools/fetch.h"

static bool can_ask(struct tool_call *call)
{
    if (call->api->sender->github)
        return true;
    tool_fail(call, "%s",
              call->api->dry_run ? "a dry run does not talk to GitHub" : "the router is stopping");
    return false;
}

static bool may_see_as(struct tool_call *call, const char *present_name)
{
    struct repository now = call->known;
    now.name = text_or(present_name, now.name);
    now.former = texts_copy(call->arena, &now.former);
    texts_add(call->arena, &now.former, call->known.name);
    return tool_may_see(call, &now, &call->refusal);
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
    else if (!may_see_as(call, present_name))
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
        github_graphql(
            call->api->sender->github,
            &(struct github_place){.repository = call->repository, .permission = DISCUSSION->permission},
            query, variables, on_reply, call);
}

/* GitHub is asked only for the kinds that are served, so a missing thread may be of another. */
static const char *with_served_kinds(const struct tool_call *call, const char *cause)
{
    struct texts unserved = {0};
    for (const struct thread_kind *kind = thread_kinds; kind->name; kind++)
        if (!policy_serves_kind(&call->config->policy, kind))
            texts_add(call->arena, &unserved, text_format(call->arena, "%ss", kind->noun));
    return unserved.count ? text_format(call->arena, "%s (the router serves no %s)", cause,
                                        texts_join(call->arena, &unserved, " or "))
                          : cause;
}

static void on_history(struct github_verdict verdict, void *context)
{
    struct tool_call *const call = context;
    if (call->instead && verdict.kind != GITHUB_DONE && verdict.kind != GITHUB_REFUSED) {
        call->instead(call);
        return;
    }
    if (verdict.kind == GITHUB_MISSING)
        verdict.cause = with_served_kinds(call, verdict.cause);
    if (!succeeded(call, verdict, call->history.thread.repository))
        return;
    if (tool_takes_kind(call, call->history.thread.type->thread, &call->refusal))
        call->next(call);
    else
        tool_fail(call, "%s", call->refusal.message);
}

void fetch_history(struct tool_call *call, tool_next *next)
{
    struct event *const thread = &call->history.thread;
    *thread = (struct event){.repository = thread->repository, .number = thread->number};
    call->history.kinds = &call->config->policy.threads;
    call->next = next;
    if (can_ask(call))
        history_read(call->arena, call->api->sender->github, &call->history, on_history, call);
}

static struct github_place place_of(const struct tool_call *call)
{
    const struct event *const thread = &call->history.thread;
    return (struct github_place){0, thread->repository, thread->repository_id,
                                 .node_id = thread->repository_node};
}

struct catalog *fetch_cached(const struct tool_call *call)
{
    const struct github_place place = place_of(call);
    return catalog_of(call->api->sender->github, &place, call->tool->kind->has_categories);
}

/* A lookup that fails at the labels may still have brought the categories. */
static void on_catalog(struct github_verdict verdict, void *context)
{
    struct tool_call *const call = context;
    const char *const lack = call->api->sender->github ? call->check(call) : "the router is stopping";
    const struct github_place found =
        call->api->sender->github ? catalog_repository(fetch_cached(call)) : (struct github_place){0};
    call->known.id = verdict.kind == GITHUB_DONE ? found.id : 0;
    if (!succeeded(call, lack ? verdict : (struct github_verdict){GITHUB_DONE}, found.repository))
        return;
    if (lack)
        tool_fail(call, "%s", lack);
    else
        call->next(call);
}

void fetch_catalog(struct tool_call *call, tool_check *check, tool_next *next)
{
    const struct github_place place = place_of(call);
    if (!can_ask(call))
        return;
    call->check = check;
    call->next = next;
    /* What is cached under a name may be that of the repository which had it before. */
    if (!place.id || check(call))
        catalog_refresh(call->arena, fetch_cached(call), &place, on_catalog, call);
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
