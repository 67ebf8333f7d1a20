#include "event/kinds.h"

#include <string.h>

static const char discussion_history[] = {
#include "event/discussion/history.graphql.inc"
};
static const char discussion_changed_threads[] = {
#include "event/discussion/changed_threads.graphql.inc"
};
static const char discussion_latest_threads[] = {
#include "event/discussion/latest_threads.graphql.inc"
};
static const char discussion_latest_comments[] = {
#include "event/discussion/latest_comments.graphql.inc"
};
static const char discussion_opening[] = {
#include "event/discussion/opening.graphql.inc"
};

const struct thread_kind thread_kinds[] = {
    {
        .name = "discussion",
        .webhooks = {[POST_OPENING] = "discussion", [POST_COMMENT] = "discussion_comment"},
        .payload_paths = {[POST_OPENING] = "discussion", [POST_COMMENT] = "comment"},
        .url_section = "discussions",
        .comment_fragment = "#discussioncomment-",
        .permission = "Discussions: write",
        .permission_key = "discussions",
        .has_categories = true,
        .mutations = {.create = "createDiscussion",
                      .update = "updateDiscussion",
                      .close = "closeDiscussion",
                      .discard = "deleteDiscussion",
                      .add_comment = "addDiscussionComment",
                      .edit_comment = "updateDiscussionComment",
                      .delete_comment = "deleteDiscussionComment",
                      .mark_answer = "markDiscussionCommentAsAnswer",
                      .id_input = "discussionId",
                      .comment_input = "commentId",
                      .created = "discussion"},
        .queries = {discussion_history, discussion_changed_threads, discussion_latest_threads,
                    discussion_latest_comments, discussion_opening},
    },
    {0},
};

const struct event_type event_types[] = {
    {"discussion.created", DISCUSSION, POST_OPENING, EVENT_CREATED},
    {"discussion.edited", DISCUSSION, POST_OPENING, EVENT_EDITED},
    {"discussion.deleted", DISCUSSION, POST_OPENING, EVENT_DELETED},
    {"discussion.closed", DISCUSSION, POST_OPENING, EVENT_CLOSED},
    {"discussion.reopened", DISCUSSION, POST_OPENING, EVENT_REOPENED},
    {"discussion.locked", DISCUSSION, POST_OPENING, EVENT_LOCKED},
    {"discussion.unlocked", DISCUSSION, POST_OPENING, EVENT_UNLOCKED},
    {"discussion.pinned", DISCUSSION, POST_OPENING, EVENT_OTHER},
    {"discussion.unpinned", DISCUSSION, POST_OPENING, EVENT_OTHER},
    {"discussion.labeled", DISCUSSION, POST_OPENING, EVENT_LABELED},
    {"discussion.unlabeled", DISCUSSION, POST_OPENING, EVENT_UNLABELED},
    {"discussion.answered", DISCUSSION, POST_OPENING, EVENT_ANSWERED},
    {"discussion.unanswered", DISCUSSION, POST_OPENING, EVENT_OTHER},
    {"discussion.category_changed", DISCUSSION, POST_OPENING, EVENT_OTHER},
    {"discussion.transferred", DISCUSSION, POST_OPENING, EVENT_TRANSFERRED},
    {"discussion_comment.created", DISCUSSION, POST_COMMENT, EVENT_CREATED},
    {"discussion_comment.edited", DISCUSSION, POST_COMMENT, EVENT_EDITED},
    {"discussion_comment.deleted", DISCUSSION, POST_COMMENT, EVENT_DELETED},
    {"handoff.deadline", .action = EVENT_DEADLINE},
    {"handoff.room", .action = EVENT_CAPACITY_FREED},
    {"handoff.leader_ended", .action = EVENT_LEADER_ENDED},
    {"handoff.agent_changed", .action = EVENT_AGENT_CHANGED},
    {"handoff.offer", .action = EVENT_OFFER_AGAIN},
    {"handoff.reassign", .action = EVENT_REASSIGN},
    {"handoff.cancel", .action = EVENT_CANCEL},
    {"handoff.unclear", .action = EVENT_UNCLEAR},
    {"effect.result_lost", .action = EVENT_RESULT_LOST},
    {0},
};

const char *thread_kinds_join(struct arena *arena, size_t offset)
{
    struct texts all = {0};
    for (const struct thread_kind *kind = thread_kinds; kind->name; kind++)
        texts_include(arena, &all, *(const char *const *)((const char *)kind + offset));
    return texts_join(arena, &all, " or ");
}

struct texts thread_kinds_webhooks(struct arena *arena)
{
    struct texts all = {0};
    for (const struct thread_kind *kind = thread_kinds; kind->name; kind++)
        for (enum post_kind post = 0; post < POST_KIND_COUNT; post++)
            texts_include(arena, &all, kind->webhooks[post]);
    return all;
}

const struct event_type *event_type_of(const struct thread_kind *thread, enum post_kind post,
                                       enum event_action action)
{
    for (const struct event_type *type = event_types; type->name; type++)
        if (type->thread == thread && type->post == post && type->action == action)
            return type;
    return NULL;
}

const struct event_type *event_type_of_webhook(const char *webhook)
{
    for (const struct event_type *type = event_types; type->name; type++)
        if (type->thread && text_equal(type->thread->webhooks[type->post], webhook))
            return type;
    return NULL;
}

const struct event_type *event_type_named(struct arena *arena, const char *name)
{
    for (const struct event_type *type = event_types; type->name; type++)
        if (text_equal(type->name, name))
            return type;
    const char *const dot = name ? strchr(name, '.') : NULL;
    const struct event_type *const sibling =
        dot ? event_type_of_webhook(text_slice(arena, name, (size_t)(dot - name))) : NULL;
    if (!sibling)
        return NULL;
    return ARENA_MAKE(arena, struct event_type, text_copy(arena, name), sibling->thread, sibling->post,
                      EVENT_OTHER);
}
