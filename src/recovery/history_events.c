#include "recovery/history_events.h"

#include <stdlib.h>

/* GraphQL does not say who did it. Under the router's login it counts as a fact and sets off no rule. */
static struct event event_of_state(const struct history *history, enum event_action action,
                                   const char *own_login, int64_t at)
{
    struct event event = history->thread;
    event_retype(&event, POST_OPENING, action);
    event.sender = own_login;
    event.opening.updated_at = at;
    return event;
}

static int compare(const void *left, const void *right)
{
    const struct event *const a = left, *const b = right;
    const int64_t keys[][2] = {{event_post(a)->updated_at, event_post(b)->updated_at},
                               {a->comment.id, b->comment.id},
                               {a->body_edited, b->body_edited}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return COMPARE(keys[i][0], keys[i][1]);
    return 0;
}

struct events history_events(struct arena *arena, const struct history *history, const struct policy *policy,
                             const char *own_login)
{
    struct events events = {0};
    if (history->reopened)
        *ARRAY_ADD(arena, &events) = event_of_state(history, EVENT_REOPENED, own_login, history->updated_at);
    const size_t first_post = events.count;
    ARRAY_EACH (past, &history->posts) {
        /* Only the last text is known, and another's words must never pass for the author's. */
        const bool by_another = past->edited_at && !text_equal_nocase(past->editor, past->post.author);
        struct event *const first = ARRAY_ADD(arena, &events);
        *first = history_post_event(history, past, by_another);
        /* GitHub does not say who renamed a discussion, so its title goes with its text. */
        first->title_edited = by_another && !first->comment.id;
        if (past->edited_at) {
            struct event edit = history_post_event(history, past, true);
            (edit.comment.id ? &edit.comment : &edit.opening)->updated_at = past->edited_at;
            *ARRAY_ADD(arena, &events) = edit;
        }
    }
    if (events.items)
        qsort(events.items + first_post, events.count - first_post, sizeof *events.items, compare);
    /* An author can always close their own thread. */
    const char *const author = history->thread.opening.author;
    const bool is_strange = author && !policy_trusts(policy, author) && !text_equal_nocase(author, own_login);
    if (history->thread.closed)
        *ARRAY_ADD(arena, &events) =
            event_of_state(history, EVENT_CLOSED, is_strange ? author : own_login, history->closed_at);
    return events;
}
