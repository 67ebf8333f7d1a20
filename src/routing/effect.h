/* Something that a decision wants done outside the router. */
#pragma once

#include "base/json.h"
#include "event/kinds.h"

enum effect_kind {
    EFFECT_LABELS,
    EFFECT_MOVE,
    EFFECT_EDIT,   /* its text is JSON, with a title, a body or both */
    EFFECT_ANSWER, /* its text is the node id of the comment to mark */
    EFFECT_CLOSE,
    EFFECT_REOPEN,
    EFFECT_LOCK,
    EFFECT_REACT, /* its text is JSON: the post's node id, and the reaction */
    EFFECT_COMMENT,
    /* The key of these two is that of the comment's effect. A deletion may give a node id as its text
     * instead. */
    EFFECT_EDIT_COMMENT,
    EFFECT_DELETE_COMMENT,
    EFFECT_DISCARD, /* its text is the node id of a thread that was created a second time */
    EFFECT_CREATE,  /* of no thread yet; its text is JSON: kind, repository, category, title, body */
    EFFECT_LOOK_UP, /* it only reads. Its text is a look_up_request, or NULL for the checks */
    EFFECT_DISPATCH,
    EFFECT_PUSH,
    EFFECT_TRIGGER,
    EFFECT_INBOX,
    EFFECT_CHAT,
    EFFECT_KIND_COUNT,
};

struct effect_type {
    const char *name;
    bool is_notice;      /* it is a way to wake an agent, or to call people */
    bool uses_github;    /* so it is paced with an account's other requests */
    bool changes_thread; /* it shares a request with the thread's other changes */
    bool folds;          /* a later one with its key takes its place */
    bool is_post;        /* it counts towards GitHub's limits on content, and must not be sent twice */
    const char *fix;     /* for effect_fix */
};
extern const struct effect_type effect_types[EFFECT_KIND_COUNT];
/* EFFECT_KIND_COUNT if there is none. */
enum effect_kind effect_kind_named(const char *name);
/* What an operator should check if it is parked. */
const char *effect_fix(struct arena *arena, enum effect_kind kind, const struct thread_kind *thread);

/* The cause of a notice that its receiver refused starts so. */
#define CAUSE_ANSWERED "the receiver answered "
/* Why a notice has not arrived. It may be posted, so it repeats no host or repository that the cause names.
 */
const char *effect_failure(struct arena *arena, enum effect_kind kind, const char *cause);

/* The text of the post that a notice quotes: the newest, or the one that was approved. */
struct quote {
    const char *body; /* not redacted; NULL if it is pruned or deleted */
    bool trusted, has_block;
    const char *approved_by;
};

struct effect {
    enum effect_kind kind;
    /* The same whenever the same cause is decided, so that even a restored store knows what it has sent. */
    const char *key;
    const char *agent; /* whom a notice is for; NULL for the maintainers */
    const char *offer; /* the handoff that a notice offers */
    int64_t priority;  /* a severity's rank */

    const char *text;         /* the comment, notice, category, reason for closing, or node id to delete */
    struct texts add, remove; /* labels */
    struct texts if_known;    /* those to add that a post has named, which are never created */
    /* A notice lacks its handoff's titles, and the post that it quotes, until it is sent: see
     * notice_complete. */
    const char *handoff;
    int64_t quoted_thread;
    const char *quoted_post;
    const char
        *named_as;      /* the repository's name as a tool was given it, if GitHub has yet to confirm that */
    int64_t not_before; /* by GitHub's clock, the comment is no older than this */
    bool keeps_text; /* an edit changes only the postscript and the block, if the text is known; not stored */
};

/* An effect of which a thread has only one, so that its kind's name is its key. */
struct effect effect_folding(enum effect_kind kind, const char *text);
/* Makes a label change also do what an earlier, unsent one would have. */
void effect_fold(struct arena *arena, struct effect *later, const struct effect *earlier);
/* As a rule names them, and in the same order as GitHub does. */
extern const char *const reaction_names[], *const reaction_contents[];
/* The reaction of an EFFECT_REACT, as a rule names it. */
const char *effect_reaction(const struct effect *effect);
/* Adds what it is and whom it is for, but not its text, of which each caller shows its own part. */
void effect_to_json(const struct effect *effect, json_object *object);
