/*
 * The kinds of thread, and the types of event. Their names count only at the edges: webhooks, rules, GraphQL
 * and the store. In between, an event is a kind of thread, a kind of post and an action.
 */
#pragma once

#include "base/texts.h"

enum post_kind {
    POST_OPENING,
    POST_COMMENT,
    POST_KIND_COUNT,
};

/* The names of a kind's mutations. NULL for what it cannot do. */
struct thread_mutations {
    const char *create, *update, *close, *discard, *add_comment, *edit_comment, *delete_comment, *mark_answer;
    const char *id_input;      /* the member of their inputs that holds the thread's node id */
    const char *comment_input; /* likewise for edit_comment */
    const char *created;       /* the member of create's result that holds the new thread */
};

/* A kind's .graphql files. Aliases in them give the answers of all kinds one shape. */
struct thread_queries {
    const char *history, *changed_threads, *latest_threads, *latest_comments;
    const char *opening; /* the fragment of that name, for latest_threads and for create */
};

struct thread_kind {
    const char *name;                           /* it is stored, and shown to users */
    const char *webhooks[POST_KIND_COUNT];      /* X-GitHub-Event */
    const char *payload_paths[POST_KIND_COUNT]; /* where a payload has the thread, and the comment */
    const char *url_section;                    /* between the repository and the number */
    const char *comment_fragment;               /* between the thread's URL and a comment's id */
    const char *permission;                     /* as GitHub's settings show it */
    const char *permission_key;                 /* as the API names it */
    bool has_categories;
    struct thread_mutations mutations;
    struct thread_queries queries;
};

/* Ends in a zeroed row. */
extern const struct thread_kind thread_kinds[];
#define DISCUSSION (&thread_kinds[0])

/* One text member of every kind, joined by " or ", for a message that does not know which kind is meant. */
#define ANY_THREAD_KIND(arena, member) thread_kinds_join(arena, offsetof(struct thread_kind, member))
const char *thread_kinds_join(struct arena *arena, size_t offset);
/* The webhooks of all kinds. */
struct texts thread_kinds_webhooks(struct arena *arena);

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
    /* The router's own, each about one handoff. */
    EVENT_DEADLINE,
    EVENT_CAPACITY_FREED,
    EVENT_LEADER_ENDED,
    EVENT_AGENT_CHANGED,
    EVENT_OFFER_AGAIN,
    EVENT_REASSIGN,
    EVENT_CANCEL,
    EVENT_UNCLEAR, /* a backfill could not tell how it ended */
    /* The router's own, about an effect whose result could not be saved. */
    EVENT_RESULT_LOST,
};

struct event_type {
    const char *name;
    const struct thread_kind *thread; /* NULL for the router's own events */
    enum post_kind post;
    enum event_action action;
};

/* All that GitHub documents, and the router's own. Ends in a zeroed row. */
extern const struct event_type event_types[];

/* NULL if that kind of thread has no such event. */
const struct event_type *event_type_of(const struct thread_kind *thread, enum post_kind post,
                                       enum event_action action);
#define INTERNAL_EVENT(action) event_type_of(NULL, POST_OPENING, action)
/* GitHub adds actions, so an unknown one of a known webhook is EVENT_OTHER. Any other name gives NULL. */
const struct event_type *event_type_named(struct arena *arena, const char *name);
/* Some type of the events that come with this X-GitHub-Event; NULL if they are not routed. */
const struct event_type *event_type_of_webhook(const char *webhook);
