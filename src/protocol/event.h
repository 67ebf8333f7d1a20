/* What the journal holds: all that a decision needs of a webhook, or something that befell a handoff. */
#pragma once

#include "base/record.h"

/* A discussion's opening post, or a comment. Ids are GitHub's numeric ones; times are by its clock. */
struct post {
    int64_t id;
    const char *node_id;
    const char *author; /* "name[bot]" for an App; NULL for a deleted account */
    const char *url;
    const char *body; /* only of the post that the event is about */
    int64_t created_at, updated_at;
};

/* The particulars of a handoff.* event. */
struct handoff_order {
    const char *id;
    const char *agent;
    const char *state;
    json_object *news;
};

struct event {
    const char *kind;       /* "discussion.created", "discussion_comment.edited", "handoff.deadline" */
    const char *repository; /* "owner/name" */
    int64_t repository_id;
    int64_t installation; /* 0 from a repository's or an organisation's webhook */
    const char *sender;
    const char *caller; /* the agent whose token made the event, where no webhook did */

    int64_t number;
    const char *title;
    const char *category, *category_slug;
    struct texts labels; /* empty also when the payload doesn't say */
    bool closed;
    struct post discussion;
    struct post comment; /* zero in a discussion.* event */

    const char *label;              /* the one added or removed */
    bool body_edited, title_edited; /* neither, if the edit of a discussion doesn't say */
    const char *replaced;           /* the hash of the body that an edit replaced, if it says */
    const char *editor;             /* who last wrote the opening post, if GitHub was asked */
    struct handoff_order handoff;
};

extern const struct shape event_shape;

/* Each "discussion.*" and "discussion_comment.*" that GitHub documents. Others are taken too. */
extern const char *const event_kind_names[];

/* What a version of a title or a body is known by. */
const char *event_hash_text(struct arena *arena, const char *text);
/* The comment, if the event is about one, else the discussion. */
const struct post *event_post(const struct event *event);
/* Whether the kind's part after the dot is this. */
bool event_action_is(const struct event *event, const char *action);
/* Whether a post was created or edited. */
bool event_brings_text(const struct event *event);
