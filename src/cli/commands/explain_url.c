#include "cli/commands/explain_url.h"

#include <inttypes.h>
#include <string.h>

#include "cli/client/github_link.h"
#include "event/thread_name.h"
#include "net/alarm.h"
#include "recovery/history_events.h"
#include "simulate/explainer.h"

#define COMMENT_FRAGMENT "#discussioncomment-"

struct fetch {
    struct arena *arena;
    struct event_base *loop;
    struct history history;
    const char *failure;
    const char *own_login;
};

static void fetched(struct github_verdict verdict, void *context)
{
    struct fetch *const fetch = context;
    if (verdict.kind != GITHUB_DONE)
        fetch->failure = text_copy(fetch->arena, text_or(verdict.cause, "GitHub gave no cause"));
    alarm_end_loop(fetch->loop);
}

static void fetch_history(struct fetch *fetch, const struct github_config *config)
{
    const struct github_link link = github_link_open(fetch->arena, config);
    fetch->loop = link.loop;
    history_read(fetch->arena, link.github, &fetch->history, fetched, fetch);
    alarm_run_loop(fetch->loop);
    fetch->own_login = text_copy(fetch->arena, github_login(link.github));
}

static json_object *explain_post(const struct fetch *fetch, const struct policy *policy, int64_t comment_id)
{
    const struct events events = history_events(fetch->arena, &fetch->history, fetch->own_login);
    ARRAY_EACH (event, &events) {
        if (!event_brings_text(event) || event->comment.id != comment_id)
            continue;
        struct explainer *const explainer = explainer_new(fetch->arena, policy, fetch->own_login);
        for (const struct event *earlier = events.items; earlier < event; earlier++)
            if (event_brings_text(earlier))
                explainer_recall(explainer,
                                 &(struct entry){*earlier, .decided_at = event_post(earlier)->updated_at});
        json_object *const explanation =
            explainer_finish(explainer, &(struct entry){*event, .decided_at = event_post(event)->updated_at});
        json_put_string(json_at(explanation, "caveats"), NULL,
                        "the posts, the labels and the category are as GitHub has them now");
        return explanation;
    }
    print_failure("the discussion has no comment %" PRId64, comment_id);
    return NULL;
}

json_object *explain_url(struct arena *arena, const struct config *config, const char *url)
{
    const char *const fragment = strstr(url, COMMENT_FRAGMENT);
    int64_t comment_id = 0;
    struct thread_name name;
    struct error error;
    if (!thread_name_parse(arena, url, &name, &error)) {
        print_failure("%s", error.message);
        return NULL;
    }
    if (fragment && (!text_to_number(fragment + strlen(COMMENT_FRAGMENT), &comment_id) || comment_id < 1)) {
        print_failure("a comment's number must follow " COMMENT_FRAGMENT);
        return NULL;
    }
    struct fetch fetch = {.arena = arena,
                          .history.thread = {.repository = name.repository, .number = name.number}};
    fetch_history(&fetch, &config->github);
    if (!fetch.failure)
        return explain_post(&fetch, &config->policy, comment_id);
    print_failure("%s#%" PRId64 " cannot be read: %s", name.repository, name.number,
                  redact_text(arena, config->policy.redactor, fetch.failure));
    return NULL;
}
