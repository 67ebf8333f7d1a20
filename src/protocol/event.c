#include "protocol/event.h"

#include <string.h>

#include "base/digest.h"

static const struct member post_members[] = {
    MEMBER(post, id, MEMBER_NUMBER),         MEMBER(post, node_id, MEMBER_TEXT),
    MEMBER(post, author, MEMBER_TEXT),       MEMBER(post, url, MEMBER_TEXT),
    MEMBER(post, body, MEMBER_TEXT),         MEMBER(post, created_at, MEMBER_NUMBER),
    MEMBER(post, updated_at, MEMBER_NUMBER),
};
static const struct shape post_shape = SHAPE(post, post_members);

static const struct member order_members[] = {
    MEMBER(handoff_order, id, MEMBER_TEXT),
    MEMBER(handoff_order, agent, MEMBER_TEXT),
    MEMBER(handoff_order, state, MEMBER_TEXT),
    MEMBER(handoff_order, news, MEMBER_JSON),
};
static const struct shape order_shape = SHAPE(handoff_order, order_members);

static const struct member event_members[] = {
    MEMBER(event, kind, MEMBER_TEXT),
    MEMBER(event, repository, MEMBER_TEXT),
    MEMBER(event, repository_id, MEMBER_NUMBER),
    MEMBER(event, installation, MEMBER_NUMBER),
    MEMBER(event, sender, MEMBER_TEXT),
    MEMBER(event, caller, MEMBER_TEXT),
    MEMBER(event, number, MEMBER_NUMBER),
    MEMBER(event, title, MEMBER_TEXT),
    MEMBER(event, category, MEMBER_TEXT),
    MEMBER(event, category_slug, MEMBER_TEXT),
    MEMBER(event, labels, MEMBER_TEXTS),
    MEMBER(event, closed, MEMBER_FLAG),
    MEMBER(event, discussion, MEMBER_RECORD, .shape = &post_shape),
    MEMBER(event, comment, MEMBER_RECORD, .shape = &post_shape),
    MEMBER(event, label, MEMBER_TEXT),
    MEMBER(event, body_edited, MEMBER_FLAG),
    MEMBER(event, title_edited, MEMBER_FLAG),
    MEMBER(event, replaced, MEMBER_TEXT),
    MEMBER(event, editor, MEMBER_TEXT),
    MEMBER(event, handoff, MEMBER_RECORD, .shape = &order_shape),
};
const struct shape event_shape = SHAPE(event, event_members);

const char *const event_kind_names[] = {
    "discussion.created",
    "discussion.edited",
    "discussion.deleted",
    "discussion.closed",
    "discussion.reopened",
    "discussion.locked",
    "discussion.unlocked",
    "discussion.pinned",
    "discussion.unpinned",
    "discussion.labeled",
    "discussion.unlabeled",
    "discussion.answered",
    "discussion.unanswered",
    "discussion.category_changed",
    "discussion.transferred",
    "discussion_comment.created",
    "discussion_comment.edited",
    "discussion_comment.deleted",
    NULL,
};

const char *event_hash_text(struct arena *arena, const char *text)
{
    enum {
        DIGITS = 24
    };
    return digest_of_text(arena, text_or(text, ""), DIGITS);
}

const struct post *event_post(const struct event *event)
{
    return event->comment.id ? &event->comment : &event->discussion;
}

bool event_action_is(const struct event *event, const char *action)
{
    const char *const dot = strchr(event->kind, '.');
    return dot && text_equal(dot + 1, action);
}

bool event_brings_text(const struct event *event)
{
    return event_action_is(event, "created") || event_action_is(event, "edited");
}
