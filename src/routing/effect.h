/* Something that a decision wants done outside the router. */
#pragma once

#include "base/json.h"

enum effect_kind {
    /* A thread has one of each of these five: a later one folds into it. */
    EFFECT_LABELS,
    EFFECT_MOVE,
    EFFECT_EDIT,   /* its text is JSON, with a title, a body or both */
    EFFECT_ANSWER, /* its text is the node id of the comment to mark */
    EFFECT_CLOSE,

    EFFECT_COMMENT,
    EFFECT_DELETE_COMMENT,
    EFFECT_CREATE, /* a new discussion, so of thread 0; its text is JSON: repository, category, title, body */

    /* The ways that a notice reaches an agent. */
    EFFECT_DISPATCH,
    EFFECT_PUSH,
    EFFECT_TRIGGER,
    EFFECT_INBOX,
};
extern const char *const effect_kind_names[];

struct effect {
    enum effect_kind kind;
    /* The same whenever the same cause is decided, so that even a restored store knows what it has sent. */
    const char *key;
    const char *agent; /* whom a notice is for; NULL for escalation.push */
    const char *offer; /* the handoff that a notice offers */
    int64_t priority;  /* a severity's rank */

    const char *text;         /* the comment, notice, category, reason for closing, or node id to delete */
    struct texts add, remove; /* labels */
    int64_t not_before;       /* by GitHub's clock, the comment is no older than this */
};

bool effect_folds(enum effect_kind kind);
/* Makes a label change also do what an earlier, unsent one would have. */
void effect_fold(struct arena *arena, struct effect *later, const struct effect *earlier);
/* Adds what it is and whom it is for, but not its text, of which each caller shows its own part. */
void effect_to_json(const struct effect *effect, json_object *object);
