/* What the journal holds: all that a decision needs of a webhook, or something that befell a handoff. */
#pragma once

#include "base/record.h"
#include "event/kinds.h"
#include "event/pull.h"

/* An opening post, a comment or a review. Ids are GitHub's numeric ones, but see thread_kind_id; times are by
 * its clock. */
struct post {
    int64_t id;
    const char *node_id;
    const char *author; /* "name[bot]" for an App; NULL for a deleted account */
    const char *url;
    /* Of the post that the event is about, and of the opening post beside a command. The store keeps it
     * apart. */
    const char *body;
    /* What event_seal notes of the body, so that much can be decided without it. */
    const char *hash, *marker;
    int64_t size;
    int64_t created_at, updated_at;
    int64_t edited_at; /* of its last edit, if GitHub was asked */
    const char *role;  /* its author_association, as GitHub spells it */
};

/* The particulars of a handoff.* event. */
struct handoff_event {
    const char *id;
    const char *agent;
    const char *state; /* the leader's; or the one that an order is given for */
    const char *reason;
    const char *by, *via; /* of an order, if the operator's program says */
    json_object *news;
};

/* Where a transfer has put the thread, which has new ids there. */
struct destination {
    const char *repository, *repository_node;
    int64_t repository_id, number;
    bool is_public;
    struct post opening;
};

struct event {
    const struct event_type *type;
    const char *repository; /* "owner/name" */
    int64_t repository_id;
    const char *repository_node;
    bool is_public;       /* false also if the payload doesn't say */
    int64_t installation; /* 0 from a repository's or an organisation's webhook */
    const char *sender;
    const char *caller; /* the agent whose token made the event, where no webhook did */

    int64_t number;
    const char *title;
    const char *category, *category_slug;
    struct texts labels; /* empty also when the payload doesn't say */
    bool closed, locked, answered;
    struct post opening;
    struct post comment; /* zero unless the event is about one, or about a review */

    const char *label;              /* the one added or removed */
    const char *command;            /* the node id of a comment whose "/rj assign" this label stands for */
    bool body_edited, title_edited; /* neither, if the edit of a discussion doesn't say */
    const char *replaced;           /* the hash of the body that an edit replaced, if it says */
    const char *editor;             /* who last wrote the opening post, if GitHub was asked */
    const char *title_editor;       /* likewise for the title, where GitHub says */
    const char *assignee;
    struct destination moved; /* zero unless it is a transfer, as its old place hears of it */
    bool has_arrived;         /* see event_arrival */
    struct pull_state pull;
    struct review_details review;
    struct checks failed_checks;
    struct changed_files files;
    struct pulls pulls;                      /* for an issue: those that close it */
    int64_t last_comment_at, own_comment_at; /* of an idle thread: anyone else's last, and the router's */
    int64_t made_at; /* by the router's clock, if the router has looked it up or repeats it */
    bool is_repeat;  /* an earlier event, for the rules that an escalation had kept from it */
    struct handoff_event handoff;
    int64_t effect_id; /* for EVENT_RESULT_LOST */
};

/* These two leave the body out. */
char *event_print(struct arena *arena, const struct event *event);
bool event_parse(struct arena *arena, const char *text, struct event *event, struct error *error);

/* What a version of a title or a body is known by. */
const char *event_hash_text(struct arena *arena, const char *text);
/* Notes the body's hash and size, and the effect that its marker names, if the marker fits. */
void event_seal(struct arena *arena, struct event *event);
void event_set_body(struct event *event, const char *body);
#define POST_KEY_OPENING "opening"
/* What the post is known by within its thread: that, "comment:ID", "review:ID" or "review:ID/comment:ID". */
const char *event_post_key(struct arena *arena, const struct event *event);
/* The comment, if the event is about one, else the opening post. */
const struct post *event_post(const struct event *event);
/* Whether the router made it, rather than anything on GitHub. */
bool event_is_internal(const struct event *event);
bool event_is(const struct event *event, enum event_action action);
/* Makes it another event of the same kind of thread. */
void event_retype(struct event *event, enum post_kind post, enum event_action action);
/* The transfer as the thread's new place is to hear of it. */
struct event event_arrival(const struct event *transfer);
/* Whether it is a new comment that may hand the opening post on, and so needs that text too. */
bool event_may_assign(const struct event *event);
/* Whether a post was created or edited. */
bool event_brings_text(const struct event *event);
/* Whether it is about a label, a category or the like, and brings the opening post only beside that. */
bool event_only_repeats_text(const struct event *event);
/* CHECKS_NONE for any event but checks.passed and checks.failed. */
enum checks_result event_checks_result(const struct event *event);
/* Whether it judges a commit: a result of checks, or a new review. */
bool event_type_is_verdict(const struct event_type *type);
