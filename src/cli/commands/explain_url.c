#include "cli/commands/explain_url.h"

#include <inttypes.h>
#include <string.h>

#include "cli/client/github_link.h"
#include "event/thread_name.h"
#include "net/alarm.h"
#include "recovery/history_events.h"
#include "simulate/explanation.h"

#define COMMENT_FRAGMENT "#discussioncomment-"

static json_object *explain_post(const struct call *call, const struct policy *policy,
                                 const struct history *history, const char *own_login, int64_t comment_id)
{
    const struct events events = history_events(call->arena, history, policy, own_login);
    struct simulation *const simulation = simulation_new(call->arena, policy, own_login);
    ARRAY_EACH (event, &events) {
        if (!event_brings_text(event))
            continue;
        const struct entry entry = {*event, .decided_at = event_post(event)->updated_at};
        if (event->comment.id == comment_id)
            return explanation_of_next(call->arena, simulation, &entry);
        simulation_feed(simulation, event, entry.decided_at);
    }
    call_fail(call, "the discussion has no comment %" PRId64, comment_id);
}

json_object *explain_url(const struct call *call, const char *url)
{
    struct arena *const arena = call->arena;
    const struct config *const config = call_config(call, CONFIG_ALL);
    const char *const fragment = strstr(url, COMMENT_FRAGMENT);
    int64_t comment_id = 0;
    struct thread_name name;
    struct error error;
    if (!thread_name_parse(arena, url, &name, &error))
        call_fail(call, "%s", error.message);
    if (fragment && (!text_to_number(fragment + strlen(COMMENT_FRAGMENT), &comment_id) || comment_id < 1))
        call_fail(call, "a comment's number must follow " COMMENT_FRAGMENT);

    struct github_link link = github_link_open(arena, &config->github);
    struct history history = {.thread = {.repository = name.repository, .number = name.number}};
    history_read(arena, link.github, &history, github_link_settle, &link);
    alarm_run_loop(link.loop);
    if (link.verdict.kind != GITHUB_DONE)
        call_fail(call, "%s#%" PRId64 " cannot be read: %s", name.repository, name.number,
                  redact_text(arena, config->policy.redactor, link.verdict.cause));
    json_object *const explanation =
        explain_post(call, &config->policy, &history, github_login(link.github), comment_id);
    json_put_string(json_at(explanation, "caveats"), NULL,
                    "the posts, the labels and the category are as GitHub has them now");
    return explanation;
}
