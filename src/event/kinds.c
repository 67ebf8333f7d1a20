#include "event/kinds.h"

#include <inttypes.h>
#include <string.h>

#include "base/digest.h"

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
static const char discussion_idle[] = {
#include "event/discussion/idle.graphql.inc"
};
static const char discussion_opening[] = {
#include "event/discussion/opening.graphql.inc"
};
static const char issue_history[] = {
#include "event/issue/history.graphql.inc"
};
static const char issue_changed_threads[] = {
#include "event/issue/changed_threads.graphql.inc"
};
static const char issue_latest_threads[] = {
#include "event/issue/latest_threads.graphql.inc"
};
static const char issue_latest_comments[] = {
#include "event/issue/latest_comments.graphql.inc"
};
static const char issue_idle[] = {
#include "event/issue/idle.graphql.inc"
};
static const char issue_opening[] = {
#include "event/issue/opening.graphql.inc"
};
static const char issue_look_up[] = {
#include "event/issue/look_up.graphql.inc"
};
static const char pull_request_history[] = {
#include "event/pull_request/history.graphql.inc"
};
static const char pull_request_changed_threads[] = {
#include "event/pull_request/changed_threads.graphql.inc"
};
static const char pull_request_idle[] = {
#include "event/pull_request/idle.graphql.inc"
};
static const char pull_request_opening[] = {
#include "event/pull_request/opening.graphql.inc"
};
static const char pull_request_look_up[] = {
#include "event/pull_request/look_up.graphql.inc"
};

const char *const thread_kind_names[] = {"discussion", "issue", "pull_request", NULL};

#define ISSUE_COMMENTS                                                                                       \
    .add_comment = "addComment", .edit_comment = "updateIssueComment",                                       \
    .delete_comment = "deleteIssueComment", .subject_input = "subjectId", .comment_input = "id",             \
    .new_comment = "post: commentEdge { node { id databaseId: fullDatabaseId url } }",                       \
    .new_comment_path = "post.node"

const struct thread_kind thread_kinds[] = {
    {
        .name = "discussion",
        .noun = "discussion",
        .posts = {[POST_OPENING] = {"discussion", "discussion", "comment"},
                  [POST_COMMENT] = {"discussion_comment", "discussion", "comment"}},
        .url_section = "discussions",
        .comment_fragment = "#discussioncomment-",
        .permission = "Discussions: write",
        .permission_key = "discussions",
        .close_reasons = {NULL, "resolved", "outdated", "duplicate"},
        .has_categories = true,
        .mutations = {.create = "createDiscussion",
                      .update = "updateDiscussion",
                      .close = "closeDiscussion",
                      .reopen = "reopenDiscussion",
                      .discard = "deleteDiscussion",
                      .add_comment = "addDiscussionComment",
                      .edit_comment = "updateDiscussionComment",
                      .delete_comment = "deleteDiscussionComment",
                      .mark_answer = "markDiscussionCommentAsAnswer",
                      .id_input = "discussionId",
                      .subject_input = "discussionId",
                      .comment_input = "commentId",
                      .reason_input = "reason",
                      .new_comment = "post: comment { id databaseId url }",
                      .new_comment_path = "post",
                      .created = "discussion"},
        .queries = {discussion_history, discussion_changed_threads, discussion_latest_threads,
                    discussion_latest_comments, discussion_opening, .idle = discussion_idle},
    },
    {
        .name = "issue",
        .noun = "issue",
        .posts = {[POST_OPENING] = {"issues", "issue", "comment"},
                  [POST_COMMENT] = {"issue_comment", "issue", "comment"}},
        .url_section = "issues",
        .comment_fragment = "#issuecomment-",
        .permission = "Issues: write",
        .permission_key = "issues",
        .close_reasons = {NULL, "completed", "not_planned", "duplicate"},
        .is_known_by_number = true,
        .mutations = {ISSUE_COMMENTS, .create = "createIssue", .close = "closeIssue", .reopen = "reopenIssue",
                      .id_input = "issueId", .reason_input = "stateReason", .created = "issue"},
        .queries = {issue_history, issue_changed_threads, issue_latest_threads, issue_latest_comments,
                    issue_opening, issue_look_up, issue_idle},
    },
    {
        .name = "pull_request",
        .noun = "pull request",
        .posts = {[POST_OPENING] = {"pull_request", "pull_request", "comment"},
                  [POST_COMMENT] = {"issue_comment", "issue", "comment"},
                  [POST_REVIEW] = {"pull_request_review", "pull_request", "review"},
                  [POST_REVIEW_COMMENT] = {"pull_request_review_comment", "pull_request", "comment"}},
        .url_section = "pull",
        .comment_fragment = "#issuecomment-",
        .permission = "Pull requests: write",
        .permission_key = "pull_requests",
        .has_commits = true,
        .is_known_by_number = true,
        .mutations = {ISSUE_COMMENTS, .close = "closePullRequest", .reopen = "reopenPullRequest",
                      .id_input = "pullRequestId"},
        .queries = {pull_request_history, pull_request_changed_threads, NULL, issue_latest_comments,
                    pull_request_opening, pull_request_look_up, pull_request_idle},
    },
    {0},
};

const struct event_type event_types[] = {
    {"discussion.created", DISCUSSION, POST_OPENING, .action = EVENT_CREATED},
    {"discussion.edited", DISCUSSION, POST_OPENING, .action = EVENT_EDITED},
    {"discussion.deleted", DISCUSSION, POST_OPENING, .action = EVENT_DELETED},
    {"discussion.closed", DISCUSSION, POST_OPENING, .action = EVENT_CLOSED},
    {"discussion.reopened", DISCUSSION, POST_OPENING, .action = EVENT_REOPENED},
    {"discussion.locked", DISCUSSION, POST_OPENING, .action = EVENT_LOCKED},
    {"discussion.unlocked", DISCUSSION, POST_OPENING, .action = EVENT_UNLOCKED},
    {"discussion.pinned", DISCUSSION, POST_OPENING, .action = EVENT_OTHER},
    {"discussion.unpinned", DISCUSSION, POST_OPENING, .action = EVENT_OTHER},
    {"discussion.labeled", DISCUSSION, POST_OPENING, .action = EVENT_LABELED},
    {"discussion.unlabeled", DISCUSSION, POST_OPENING, .action = EVENT_UNLABELED},
    {"discussion.answered", DISCUSSION, POST_OPENING, .action = EVENT_ANSWERED},
    {"discussion.unanswered", DISCUSSION, POST_OPENING, .action = EVENT_OTHER},
    {"discussion.category_changed", DISCUSSION, POST_OPENING, .action = EVENT_OTHER},
    {"discussion.transferred", DISCUSSION, POST_OPENING, .action = EVENT_TRANSFERRED},
    {"discussion_comment.created", DISCUSSION, POST_COMMENT, .action = EVENT_CREATED},
    {"discussion_comment.edited", DISCUSSION, POST_COMMENT, .action = EVENT_EDITED},
    {"discussion_comment.deleted", DISCUSSION, POST_COMMENT, .action = EVENT_DELETED},
    {"discussion.idle", DISCUSSION, POST_OPENING, .action = EVENT_IDLE},
    {"issues.opened", ISSUE, POST_OPENING, .action = EVENT_CREATED},
    {"issues.edited", ISSUE, POST_OPENING, .action = EVENT_EDITED},
    {"issues.closed", ISSUE, POST_OPENING, .action = EVENT_CLOSED},
    {"issues.reopened", ISSUE, POST_OPENING, .action = EVENT_REOPENED},
    {"issues.locked", ISSUE, POST_OPENING, .action = EVENT_LOCKED},
    {"issues.unlocked", ISSUE, POST_OPENING, .action = EVENT_UNLOCKED},
    {"issues.labeled", ISSUE, POST_OPENING, .action = EVENT_LABELED},
    {"issues.unlabeled", ISSUE, POST_OPENING, .action = EVENT_UNLABELED},
    {"issues.assigned", ISSUE, POST_OPENING, .action = EVENT_ASSIGNED},
    {"issues.unassigned", ISSUE, POST_OPENING, .action = EVENT_OTHER},
    {"issues.milestoned", ISSUE, POST_OPENING, .action = EVENT_OTHER},
    {"issues.demilestoned", ISSUE, POST_OPENING, .action = EVENT_OTHER},
    {"issues.deleted", ISSUE, POST_OPENING, .action = EVENT_DELETED},
    {"issues.transferred", ISSUE, POST_OPENING, .action = EVENT_TRANSFERRED},
    {"issues.pinned", ISSUE, POST_OPENING, .action = EVENT_OTHER},
    {"issues.unpinned", ISSUE, POST_OPENING, .action = EVENT_OTHER},
    {"issues.typed", ISSUE, POST_OPENING, .action = EVENT_OTHER},
    {"issues.untyped", ISSUE, POST_OPENING, .action = EVENT_OTHER},
    {"issue_comment.created", ISSUE, POST_COMMENT, .action = EVENT_CREATED},
    {"issue_comment.edited", ISSUE, POST_COMMENT, .action = EVENT_EDITED},
    {"issue_comment.deleted", ISSUE, POST_COMMENT, .action = EVENT_DELETED},
    {"issues.looked_up", ISSUE, POST_OPENING, .action = EVENT_LOOKED_UP},
    {"issues.idle", ISSUE, POST_OPENING, .action = EVENT_IDLE},
    {"pull_request.opened", PULL_REQUEST, POST_OPENING, .action = EVENT_CREATED},
    {"pull_request.edited", PULL_REQUEST, POST_OPENING, .action = EVENT_EDITED},
    {"pull_request.closed", PULL_REQUEST, POST_OPENING, .action = EVENT_CLOSED},
    {"pull_request.reopened", PULL_REQUEST, POST_OPENING, .action = EVENT_REOPENED},
    {"pull_request.locked", PULL_REQUEST, POST_OPENING, .action = EVENT_LOCKED},
    {"pull_request.unlocked", PULL_REQUEST, POST_OPENING, .action = EVENT_UNLOCKED},
    {"pull_request.labeled", PULL_REQUEST, POST_OPENING, .action = EVENT_LABELED},
    {"pull_request.unlabeled", PULL_REQUEST, POST_OPENING, .action = EVENT_UNLABELED},
    {"pull_request.assigned", PULL_REQUEST, POST_OPENING, .action = EVENT_ASSIGNED},
    {"pull_request.unassigned", PULL_REQUEST, POST_OPENING, .action = EVENT_OTHER},
    {"pull_request.milestoned", PULL_REQUEST, POST_OPENING, .action = EVENT_OTHER},
    {"pull_request.demilestoned", PULL_REQUEST, POST_OPENING, .action = EVENT_OTHER},
    {"pull_request.synchronize", PULL_REQUEST, POST_OPENING, .action = EVENT_PUSHED},
    {"pull_request.ready_for_review", PULL_REQUEST, POST_OPENING, .action = EVENT_DRAFT_CHANGED},
    {"pull_request.converted_to_draft", PULL_REQUEST, POST_OPENING, .action = EVENT_DRAFT_CHANGED},
    {"pull_request.review_requested", PULL_REQUEST, POST_OPENING, .action = EVENT_OTHER},
    {"pull_request.review_request_removed", PULL_REQUEST, POST_OPENING, .action = EVENT_OTHER},
    {"pull_request.enqueued", PULL_REQUEST, POST_OPENING, .action = EVENT_OTHER},
    {"pull_request.dequeued", PULL_REQUEST, POST_OPENING, .action = EVENT_OTHER},
    {"pull_request.auto_merge_enabled", PULL_REQUEST, POST_OPENING, .action = EVENT_OTHER},
    {"pull_request.auto_merge_disabled", PULL_REQUEST, POST_OPENING, .action = EVENT_OTHER},
    {"pull_request.base_changed", PULL_REQUEST, POST_OPENING, .action = EVENT_OTHER},
    {"pull_request.merged", PULL_REQUEST, POST_OPENING, EVENT_CLOSED, "pull_request.closed"},
    {"issue_comment.created", PULL_REQUEST, POST_COMMENT, .action = EVENT_CREATED},
    {"issue_comment.edited", PULL_REQUEST, POST_COMMENT, .action = EVENT_EDITED},
    {"issue_comment.deleted", PULL_REQUEST, POST_COMMENT, .action = EVENT_DELETED},
    {"pull_request_review.submitted", PULL_REQUEST, POST_REVIEW, .action = EVENT_CREATED},
    {"pull_request_review.edited", PULL_REQUEST, POST_REVIEW, .action = EVENT_EDITED},
    {"pull_request_review.dismissed", PULL_REQUEST, POST_REVIEW, .action = EVENT_DISMISSED},
    {"pull_request_review_comment.created", PULL_REQUEST, POST_REVIEW_COMMENT, .action = EVENT_CREATED},
    {"pull_request_review_comment.edited", PULL_REQUEST, POST_REVIEW_COMMENT, .action = EVENT_EDITED},
    {"pull_request_review_comment.deleted", PULL_REQUEST, POST_REVIEW_COMMENT, .action = EVENT_DELETED},
    {"pull_request.looked_up", PULL_REQUEST, POST_OPENING, .action = EVENT_LOOKED_UP},
    {"pull_request.idle", PULL_REQUEST, POST_OPENING, .action = EVENT_IDLE},
    {"checks.passed", PULL_REQUEST, POST_OPENING, .action = EVENT_CHECKS_PASSED},
    {"checks.failed", PULL_REQUEST, POST_OPENING, .action = EVENT_CHECKS_FAILED},
    {"handoff.deadline", .action = EVENT_DEADLINE},
    {"handoff.room", .action = EVENT_CAPACITY_FREED},
    {"handoff.leader_ended", .action = EVENT_LEADER_ENDED},
    {"handoff.agent_changed", .action = EVENT_AGENT_CHANGED},
    {"handoff.offer", .action = EVENT_OFFER_AGAIN},
    {"handoff.reassign", .action = EVENT_REASSIGN},
    {"handoff.cancel", .action = EVENT_CANCEL},
    {"handoff.resolve", .action = EVENT_RESOLVE},
    {"handoff.progress", .action = EVENT_PROGRESS},
    {"handoff.unclear", .action = EVENT_UNCLEAR},
    {"chain.pull_request", .action = EVENT_PULL_CHANGED},
    {"chain.stalled", .action = EVENT_STALLED},
    {"idle.lapsed", .action = EVENT_IDLE_LAPSED},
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

const struct thread_kind *thread_kind_named(const char *name)
{
    for (const struct thread_kind *kind = thread_kinds; kind->name; kind++)
        if (text_equal(kind->name, name))
            return kind;
    return NULL;
}

int64_t thread_kind_id(const struct thread_kind *kind, int64_t repository_id, int64_t number, int64_t id)
{
    if (!kind->is_known_by_number)
        return id;
    SCOPED_ARENA(arena);
    const char *const place = text_format(arena, "%" PRId64 "#%" PRId64, repository_id, number);
    return digest_number(digest_sha256(place, strlen(place)));
}

enum close_reason close_reason_named(const char *name)
{
    for (const struct thread_kind *kind = thread_kinds; name && kind->name; kind++)
        for (enum close_reason reason = CLOSE_DONE; reason < CLOSE_REASON_COUNT; reason++)
            if (text_equal(kind->close_reasons[reason], name))
                return reason;
    return CLOSE_NEVER;
}

struct texts thread_kinds_webhooks(struct arena *arena, const struct texts *names)
{
    struct texts all = {0};
    for (const struct thread_kind *kind = thread_kinds; kind->name; kind++)
        for (enum post_kind post = 0; post < POST_KIND_COUNT && (!names || texts_has(names, kind->name));
             post++)
            texts_include(arena, &all, kind->posts[post].webhook);
    return all;
}

bool thread_kind_has_webhook(const struct thread_kind *kind, const char *webhook)
{
    for (enum post_kind post = 0; webhook && post < POST_KIND_COUNT; post++)
        if (text_equal(kind->posts[post].webhook, webhook))
            return true;
    return false;
}

const struct hint_source *hint_source_of(const char *webhook)
{
    static const struct hint_source sources[] = {{"check_run", "check_run.head_sha"},
                                                 {"check_suite", "check_suite.head_sha"},
                                                 {"workflow_run", "workflow_run.head_sha"},
                                                 {"status", "sha"}};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (text_equal(sources[i].webhook, webhook))
            return &sources[i];
    return NULL;
}

const struct event_type *event_type_of(const struct thread_kind *thread, enum post_kind post,
                                       enum event_action action)
{
    for (const struct event_type *type = event_types; type->name; type++)
        if (type->thread == thread && type->post == post && type->action == action)
            return type;
    return NULL;
}

const char *event_type_webhook(const struct event_type *type)
{
    const bool is_looked_up = type->action == EVENT_LOOKED_UP || type->action == EVENT_IDLE ||
                              type->action == EVENT_CHECKS_PASSED || type->action == EVENT_CHECKS_FAILED;
    return type->thread && !is_looked_up ? type->thread->posts[type->post].webhook : NULL;
}

static const struct event_type *find_by_webhook(const struct thread_kind *thread, const char *webhook)
{
    for (const struct event_type *type = event_types; webhook && type->name; type++)
        if ((!thread || type->thread == thread) && text_equal(event_type_webhook(type), webhook))
            return type;
    return NULL;
}

const struct event_type *event_type_of_webhook(const char *webhook)
{
    return find_by_webhook(NULL, webhook);
}

const struct event_type *event_type_named(struct arena *arena, const struct thread_kind *thread,
                                          const char *name)
{
    for (const struct event_type *type = event_types; type->name; type++)
        if ((!thread || type->thread == thread) && text_equal(type->name, name))
            return type;
    const char *const dot = name ? strchr(name, '.') : NULL;
    const struct event_type *const sibling =
        dot ? find_by_webhook(thread, text_slice(arena, name, (size_t)(dot - name))) : NULL;
    if (!sibling)
        return NULL;
    return ARENA_MAKE(arena, struct event_type, text_copy(arena, name), sibling->thread, sibling->post,
                      .action = EVENT_OTHER);
}
