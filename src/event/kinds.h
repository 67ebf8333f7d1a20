/*
 * The kinds of thread, and the types of event. Their names count only at the edges: webhooks, rules, GraphQL
 * and the store. In between, an event is a kind of thread, a kind of post and an action.
 */
#pragma once

#include "base/texts.h"

enum post_kind {
    POST_OPENING,
    POST_COMMENT,
    POST_REVIEW,
    POST_REVIEW_COMMENT, /* on a line of a pull request's changes */
    POST_KIND_COUNT,
};

/* Where a kind of post comes from. All NULL if the kind of thread has none. */
struct post_source {
    const char *webhook;                 /* X-GitHub-Event */
    const char *thread_path, *post_path; /* in its payload */
};

/* Each kind has its own words for these. */
enum close_reason {
    CLOSE_NEVER,
    CLOSE_DONE,
    CLOSE_DROPPED,
    CLOSE_DUPLICATE,
    CLOSE_REASON_COUNT,
};

/* The names of a kind's mutations. NULL for what it cannot do. */
struct thread_mutations {
    const char *create, *update, *close, *reopen, *discard, *add_comment, *edit_comment, *delete_comment,
        *mark_answer;
    const char *id_input;      /* the member of their inputs that holds the thread's node id */
    const char *subject_input; /* likewise for add_comment */
    const char *comment_input; /* the comment's node id, for edit_comment */
    const char *reason_input;  /* for close; NULL if it takes no reason */
    const char *new_comment,
        *new_comment_path; /* what add_comment selects, and where that puts the comment */
    const char *created;   /* the member of create's result that holds the new thread */
};

/* A kind's .graphql files. Aliases in them give the answers of all kinds one shape. */
struct thread_queries {
    const char *history, *changed_threads, *latest_threads, *latest_comments;
    const char *opening; /* the fragment of that name, for latest_threads, look_up and create */
    const char *look_up; /* NULL if a decision never waits for one */
    const char *idle;    /* what is read before an idle rule acts */
};

struct thread_kind {
    const char *name; /* it is stored, and shown to users */
    const char *noun; /* the name within a sentence */
    struct post_source posts[POST_KIND_COUNT];
    const char *url_section;      /* between the repository and the number */
    const char *comment_fragment; /* between the thread's URL and a comment's id */
    const char *permission;       /* as GitHub's settings show it */
    const char *permission_key;   /* as the API names it */
    const char *close_reasons[CLOSE_REASON_COUNT];
    bool has_categories;
    bool has_commits;
    bool is_known_by_number; /* its own id is not unique, so thread_kind_id stands for it */
    struct thread_mutations mutations;
    struct thread_queries queries;
};

/* Ends in a zeroed row. */
extern const struct thread_kind thread_kinds[];
#define DISCUSSION (&thread_kinds[0])
#define ISSUE (&thread_kinds[1])
#define PULL_REQUEST (&thread_kinds[2])
extern const char *const thread_kind_names[];

/* NULL if there is none. */
const struct thread_kind *thread_kind_named(const char *name);
/* What markers and handoff ids follow from, given the id that GitHub has for the opening post. */
int64_t thread_kind_id(const struct thread_kind *kind, int64_t repository_id, int64_t number, int64_t id);
/* Of any kind's words; CLOSE_NEVER for another. */
enum close_reason close_reason_named(const char *name);

/* One text member of every kind, joined by " or ", for a message that does not know which kind is meant. */
#define ANY_THREAD_KIND(arena, member) thread_kinds_join(arena, offsetof(struct thread_kind, member))
const char *thread_kinds_join(struct arena *arena, size_t offset);
/* The webhooks of the kinds with those names, or with NULL of all. */
struct texts thread_kinds_webhooks(struct arena *arena, const struct texts *names);
bool thread_kind_has_webhook(const struct thread_kind *kind, const char *webhook);

/* A webhook of CI. It only hints that a commit's checks may have changed. */
struct hint_source {
    const char *webhook, *commit_path;
};
/* NULL if the webhook is none. */
const struct hint_source *hint_source_of(const char *webhook);

/* What routing tells apart. */
enum event_action {
    EVENT_OTHER,
    EVENT_CREATED,
    EVENT_EDITED,
    EVENT_DELETED,
    EVENT_CLOSED,
    EVENT_REOPENED,
    EVENT_LOCKED,
    EVENT_UNLOCKED,
    EVENT_LABELED,
    EVENT_UNLABELED,
    EVENT_ANSWERED,
    EVENT_TRANSFERRED,
    EVENT_ASSIGNED,
    EVENT_PUSHED,
    EVENT_DRAFT_CHANGED,
    EVENT_DISMISSED,
    /* What the router has looked up. */
    EVENT_LOOKED_UP,
    EVENT_IDLE,
    EVENT_CHECKS_PASSED,
    EVENT_CHECKS_FAILED,
    /* The router's own, each about one handoff. */
    EVENT_DEADLINE,
    EVENT_CAPACITY_FREED,
    EVENT_LEADER_ENDED,
    EVENT_AGENT_CHANGED,
    EVENT_OFFER_AGAIN,
    EVENT_REASSIGN,
    EVENT_CANCEL,
    EVENT_RESOLVE,
    EVENT_PROGRESS,
    EVENT_UNCLEAR, /* a backfill could not tell how it ended */
    /* The router's own, about a thread. */
    EVENT_PULL_CHANGED, /* for the issue whose chain it has joined, and the others in that chain */
    EVENT_STALLED,
    EVENT_IDLE_LAPSED, /* an idle rule's close or lock was not sent in time */
    /* The router's own, about an effect whose result could not be saved. */
    EVENT_RESULT_LOST,
};

struct event_type {
    const char *name;
    const struct thread_kind *thread; /* NULL for the router's own events */
    enum post_kind post;
    enum event_action action;
    const char *also; /* GitHub's name for it, if the router tells it apart by one of its own */
};

/* All that GitHub documents, and the router's own. Ends in a zeroed row. */
extern const struct event_type event_types[];

/* NULL if that kind of thread has no such event. */
const struct event_type *event_type_of(const struct thread_kind *thread, enum post_kind post,
                                       enum event_action action);
#define INTERNAL_EVENT(action) event_type_of(NULL, POST_OPENING, action)
/*
 * GitHub adds actions, so an unknown one of a known webhook is EVENT_OTHER. Any other name gives NULL. Two
 * kinds of thread share issue_comment; with a NULL thread, the first is meant.
 */
const struct event_type *event_type_named(struct arena *arena, const struct thread_kind *thread,
                                          const char *name);
/* Some type of the events that come with this X-GitHub-Event; NULL if they are not routed. */
const struct event_type *event_type_of_webhook(const char *webhook);
/* Its X-GitHub-Event; NULL if the router makes it. */
const char *event_type_webhook(const struct event_type *type);
