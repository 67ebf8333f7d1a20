/* The outbox's rows: one for each effect, unique by its thread, kind and key. */
#pragma once

#include "event/webhook.h"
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
/* Done or dropped. */
bool effect_state_is_final(enum effect_state state);
/* The router will send it without anyone's help: it is neither final nor parked. */
bool effect_state_is_pending(enum effect_state state);

struct stored_effect {
    struct effect effect;
    int64_t id, thread_key, event_id;
    const char *lane;
    enum effect_state state;
    const char *cause; /* why it is in that state */
    int64_t owner;     /* the replica that is sending it */
    bool superseded;   /* it was folded into, or withdrawn, while it was being sent */
    bool uncertain;    /* it may have been applied already */
    int64_t attempts;
    int64_t created_at, due_at, first_tried_at, first_failed_at, ended_at;
    int64_t comment_id; /* of the comment that stands for it */
    const char *comment_node_id;
};

NAMED_ARRAY(stored_effects, struct stored_effect);

/* Its id is 0 if there is none. A NULL key is that of a kind that folds. */
struct stored_effect effects_by_id(struct db *db, struct arena *arena, int64_t id);
struct stored_effect effects_by_key(struct db *db, struct arena *arena, int64_t thread_key,
                                    enum effect_kind kind, const char *key);
/* In the order of their events. */
struct stored_effects effects_of_events(struct db *db, struct arena *arena, int64_t thread_key, int64_t first,
                                        int64_t last);
/* The one that a comment on GitHub stands for. */
struct stored_effect effects_of_comment(struct db *db, struct arena *arena, int64_t thread_key,
                                        int64_t comment_id);
/* The cause of a tool's comment that is dropped, although it was routed. */
#define CAUSE_LOCKED "the thread is locked"
#define CAUSE_NOT_IDLE "the thread is no longer idle"
/* The newest whose key starts so, if it is unsent or younger than that time; else 0. */
int64_t effects_find_recent(struct db *db, int64_t thread_key, enum effect_kind kind, const char *key_prefix,
                            int64_t since, bool dropped_too);
/* When the agent was first told by the effects with this key: 0 if not yet, or -1 if they are pruned. */
int64_t effects_told_at(struct db *db, int64_t thread_key, const char *key);

/*
 * Folds it into the thread's earlier one, if its kind does that. Else an earlier one stays as it is. A
 * trigger is held while the thread's labels are pending.
 */
void effects_add(struct db *db, const struct stored_effect *added);
/* Has the checks of each open pull request with that head read at that time. *count says how many, after a
 * wait. */
void effects_await_checks(struct db *db, const struct hint *hint, const char *lane, int64_t due_at,
                          int64_t *count);
NAMED_ARRAY(hints, struct hint);
/* The heads that effects_await_checks would find in that repository, or with 0 in any. */
struct hints effects_watched_heads(struct db *db, struct arena *arena, int64_t repository_id);
/* Replaces the text of a comment, and of any edit of it. */
void effects_rewrite(struct db *db, int64_t thread_key, const char *key, const char *text);
/* The agents that notices wait for, and how those follow an agent's new name. */
struct texts effects_addressees(struct db *db, struct arena *arena);
void effects_readdress(struct db *db, const char *from, const char *to);
/* Writes the state, its cause and what is known of the attempts. */
void effects_save_state(struct db *db, const struct stored_effect *stored);
void effects_set_comment(struct db *db, const struct stored_effect *stored, int64_t id, const char *node_id);
void effects_set_event(struct db *db, int64_t id, int64_t event_id);
void effects_withdraw_offers(struct db *db, int64_t thread_key, const char *handoff_id);
void effects_release_triggers(struct db *db, int64_t thread_key);
/* Drops all that is unfinished in a thread, or only what would change the thread. */
void effects_drop(struct db *db, int64_t thread_key, bool only_changes, const char *cause);

/* These two give only id, thread, kind and owner. The owner is 0 if that replica has gone. */
struct stored_effects effects_sending(struct db *db, struct arena *arena, const char *lane);
/* The most urgent first. */
struct stored_effects effects_ready(struct db *db, struct arena *arena, const char *lane, int64_t limit);
/* The oldest first. */
struct stored_effects effects_ready_in_thread(struct db *db, struct arena *arena, int64_t thread_key);
/* Among the first so many that are due, a comment that may stand on GitHub already; or 0. */
int64_t effects_next_uncertain(struct db *db, const char *lane, int64_t among);
/* UNLIMITED if the lane has none in that state. */
int64_t effects_first_due(struct db *db, const char *lane, enum effect_state state);
/* Makes at most so many ready, of those in that state that are due. */
void effects_promote(struct db *db, const char *lane, enum effect_state state, int64_t most);
void effects_claim(struct db *db, int64_t id, int64_t replica);
/* Has the next scheduler take it for one whose replica has gone. */
void effects_disown(struct db *db, int64_t id);
/* Marks it done, unless something befell it while it was sent. *finished says which, after a wait. */
void effects_finish(struct db *db, const struct stored_effect *stored, int64_t comment_id,
                    const char *node_id, int64_t *finished);

/* Those of that kind whose priority is that number or a greater one. */
void effects_drop_unsent(struct db *db, int64_t thread_key, enum effect_kind kind, int64_t least_priority,
                         const char *cause);
/* In words that may be posted; NULL if the notice has arrived by some way, or is no longer stored. */
const char *effects_why_undelivered(struct db *db, struct arena *arena, int64_t thread_key, const char *key);

/* The inbox. A notice that has been handed out is waiting, and its lease ends when it is due. */
struct stored_effect effects_inbox_notice(struct db *db, struct arena *arena, const char *agent,
                                          const char *key);
/* Takes back those whose lease has ended. Gives the ids of those that it has parked. */
struct stored_effects effects_end_leases(struct db *db, struct arena *arena, const char *lane,
                                         int64_t attempts);
struct stored_effect effects_lease_next(struct db *db, struct arena *arena, const char *lane, int64_t until);
