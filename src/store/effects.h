/* The outbox's rows: one for each effect, unique by its thread, kind and key. */
#pragma once

#include "routing/effect.h"
#include "store/db.h"

enum effect_state {
    EFFECT_READY,
    EFFECT_WAITING, /* for its next attempt */
    EFFECT_SENDING, /* on disk before it leaves, so that a crash shows what may have been applied */
    EFFECT_HELD,    /* a trigger, until the thread's labels are set or parked */
    EFFECT_PACED,   /* a comment, until GitHub's limits have room for it */
    EFFECT_PARKED,  /* until an operator retries or drops it */
    EFFECT_DONE,
    EFFECT_DROPPED,
};
extern const char *const effect_state_names[];

struct stored_effect {
    struct effect effect;
    int64_t id, thread_id, event_id;
    const char *lane;
    enum effect_state state;
    const char *cause; /* why it is in that state */
    int64_t owner;     /* the replica that is sending it */
    bool superseded;   /* it was folded into, or withdrawn, while it was being sent */
    bool uncertain;    /* it may have been applied already */
    int64_t attempts;
    int64_t created_at, due_at, first_failed_at;
    int64_t comment_id; /* of the comment that stands for it */
    const char *comment_node_id;
};

/* From a row with all of the outbox's columns. Its id is 0 if there is no row. */
struct stored_effect effects_read(struct arena *arena, const struct row *row);
struct stored_effect effects_by_id(struct db *db, struct arena *arena, int64_t id);
struct stored_effect effects_by_key(struct db *db, struct arena *arena, int64_t thread_id,
                                    enum effect_kind kind, const char *key);

/* Folds it into the thread's earlier one, if its kind does that. Else an earlier one stays as it is. */
void effects_add(struct db *db, const struct stored_effect *added, int64_t now);
/* Writes the state, its cause and what is known of the attempts. */
void effects_save_state(struct db *db, const struct stored_effect *stored, int64_t now);
