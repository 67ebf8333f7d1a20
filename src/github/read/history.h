/* Reads threads as they stand now. Results go into the caller's arena, which lasts until the callback. */
#pragma once

#include "event/event.h"
#include "github/client/client.h"

struct history_list {
    const struct thread_kind *kind; /* NULL for the first of thread_kinds */
    const char *repository;
    int64_t since;
    const char *cursor; /* NULL for the first page; afterwards the next page's, or NULL after the last */
    ARRAY(int64_t) numbers;
};

/* One page of the threads that changed since then, the latest first. */
void history_list(struct arena *arena, struct github *github, struct history_list *list,
                  verdict_callback *callback, void *context);

struct past_post {
    struct post post;
    const char *editor; /* the last; NULL for a deleted account */

    const char *reply_to; /* the node id of the comment or review that it belongs to, or NULL */
    bool is_answer;
    enum post_kind kind;
    struct review_details review;
};

/* A label that was set or taken off, a closing or a reopening. */
struct past_change {
    enum event_action action;
    const char *actor; /* NULL for a deleted account */
    const char *label;
    int64_t at;
};

struct history {
    const struct thread_kind *kind; /* if NULL, history_read finds it among the kinds */
    const struct texts *kinds;      /* the names of those that are served; NULL for discussions alone */
    bool with_changes;              /* set by a caller that needs them, and the links */
    bool opening_only;              /* set by a caller that needs no comments */
    bool is_optional;               /* and by one that would rather do without it than wait for retries */
    struct event thread; /* what all events of the thread share. The caller sets repository and number. */
    ARRAY(struct past_post) posts;     /* the opening post, then the others in no order */
    ARRAY(struct past_change) changes; /* in order of time. GitHub keeps none for a discussion. */
    ARRAY(int64_t)
    links; /* the issues that it closes, or the pull requests that close it; none from a fork */
    int64_t updated_at, closed_at;
    int64_t complete_to; /* by the router's clock: a post that was known by then is among them, or deleted */
    bool reopened;
};

/* With all comments, replies and submitted reviews. GITHUB_MISSING if it is gone; GITHUB_REFUSED past 32 MiB
 * of posts. */
void history_read(struct arena *arena, struct github *github, struct history *history,
                  verdict_callback *callback, void *context);
/* From a node with fields as the history query has them. */
struct past_post history_read_post(struct arena *arena, json_object *node);
/* The creation of one post of the thread, or its last writer's edit of it. */
struct event history_post_event(const struct history *history, const struct past_post *past, bool is_edit);
/* From a repository and a thread, with fields as the history query has them. False if the ids are missing. */
bool history_read_opening(struct arena *arena, json_object *repository, json_object *node,
                          struct history *history);
