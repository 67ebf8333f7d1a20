#include "recovery/history_events.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"

static struct event event_of_change(struct arena *arena, const struct history *history,
                                    struct past_change change)
{
    struct event event = history->thread;
    event_retype(&event, POST_OPENING, change.action);
    if (change.action == EVENT_CLOSED && event.pull.is_merged)
        event.type = event_type_named(arena, PULL_REQUEST, "pull_request.merged");
    event.sender = text_or(change.actor, "ghost");
    event.label = change.label;
    /* Rules read the opening post on any event of the thread. */
    if (history->changes.count)
        event.opening = history->posts.items->post;
    event.opening.updated_at = change.at;
    return event;
}

const struct past_change *history_events_last_change(const struct history *history, const char *label)
{
    for (size_t i = history->changes.count; i-- > 0;) {
        const struct past_change *const change = &history->changes.items[i];
        if (label ? text_equal_nocase(change->label, label) : !change->label)
            return change;
    }
    return NULL;
}

struct event history_events_look_up(const struct history *history)
{
    const struct past_post *const opening = history->posts.items;
    struct event event = history_post_event(history, opening, false);
    event_retype(&event, POST_OPENING, EVENT_LOOKED_UP);
    event.opening.updated_at = history->updated_at;
    event.editor = text_or(opening->post.edited_at ? opening->editor : opening->post.author, "ghost");
    return event;
}

/* Within one second, what asks for work goes before what may answer it. */
static int rank_of(const struct event *event)
{
    static const int ranks[] = {[POST_COMMENT] = 2, [POST_REVIEW_COMMENT] = 3, [POST_REVIEW] = 4};
    if (event->comment.id || event_brings_text(event))
        return ranks[event->type->post];
    return event->label && text_contains(event->label, "state:") ? 5 : 1;
}

static int compare(const void *left, const void *right)
{
    const struct event *const a = left, *const b = right;
    const int64_t keys[][2] = {{event_post(a)->updated_at, event_post(b)->updated_at},
                               {rank_of(a), rank_of(b)},
                               {a->comment.id, b->comment.id},
                               {a->body_edited, b->body_edited}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return COMPARE(keys[i][0], keys[i][1]);
    return strcmp(text_or(a->label, ""), text_or(b->label, ""));
}

/* Only what still stands: a label that was set and taken off again asks for nothing. */
static void add_changes(struct arena *arena, const struct history *history, const char *own_login,
                        struct events *events)
{
    struct map seen = {0};
    for (size_t i = history->changes.count; i-- > 0;) {
        const struct past_change change = history->changes.items[i];
        const bool stands = change.label ? texts_has(&history->thread.labels, change.label) ==
                                               (change.action == EVENT_LABELED)
                                         : change.action == EVENT_REOPENED && !history->thread.closed;
        if (map_add(arena, &seen, text_or(change.label, "")) && stands &&
            !(change.label && text_equal_nocase(change.actor, own_login)))
            *ARRAY_ADD(arena, events) = event_of_change(arena, history, change);
    }
}

/* The head is the present one from the start, so that no review of an older commit opens anything. */
static void show_pull(const struct history *history, struct event *event)
{
    if (event->type->post == POST_COMMENT)
        event->pull = (struct pull_state){0};
    if (event->comment.id || event_is(event, EVENT_CREATED))
        event->opening.updated_at = history->updated_at;
    /* A merge resolves only the handoffs that came before it. */
    event->closed &= !history->thread.pull.is_merged;
    event->pull.is_merged = false;
}

static struct event closing(struct arena *arena, const struct history *history, const struct policy *policy,
                            const char *own_login)
{
    const struct past_change *const known = history_events_last_change(history, NULL);
    if (known && known->action == EVENT_CLOSED)
        return event_of_change(arena, history, *known);
    /* An author can always close their own thread. */
    const char *const author = history->thread.opening.author;
    const bool is_strange = author && !policy_trusts(policy, author) && !text_equal_nocase(author, own_login);
    return event_of_change(
        arena, history,
        (struct past_change){EVENT_CLOSED, is_strange ? author : own_login, .at = history->closed_at});
}

struct events history_events(struct arena *arena, const struct history *history, const struct policy *policy,
                             const char *own_login)
{
    struct events events = {0};
    /* Where GitHub does not say who did it, the router's login makes it a fact that sets off no rule. */
    if (history->reopened && !history->changes.count)
        *ARRAY_ADD(arena, &events) = event_of_change(
            arena, history, (struct past_change){EVENT_REOPENED, own_login, .at = history->updated_at});
    const size_t first_post = events.count;
    ARRAY_EACH (past, &history->posts) {
        /* Only the last text is known, and another's words must never pass for the author's. */
        const bool by_another = past->post.edited_at && !text_equal_nocase(past->editor, past->post.author);
        struct event *const first = ARRAY_ADD(arena, &events);
        *first = history_post_event(history, past, by_another);
        if (event_may_assign(first))
            first->opening.body = history->posts.items->post.body;
        /* GitHub does not say who renamed a discussion, so its title goes with its text. */
        first->title_edited = by_another && !first->comment.id && !first->title_editor;
        if (past->post.edited_at) {
            struct event edit = history_post_event(history, past, true);
            (edit.comment.id ? &edit.comment : &edit.opening)->updated_at = past->post.edited_at;
            *ARRAY_ADD(arena, &events) = edit;
        }
    }
    add_changes(arena, history, own_login, &events);
    if (events.items)
        qsort(events.items + first_post, events.count - first_post, sizeof *events.items, compare);
    ARRAY_EACH (event, &events)
        if (history->kind->has_commits)
            show_pull(history, event);
    if (history->thread.closed)
        *ARRAY_ADD(arena, &events) = closing(arena, history, policy, own_login);
    return events;
}
