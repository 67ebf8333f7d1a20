/* How effects enter the outbox, and leave it. */
#pragma once

#include "daemon/round.h"
#include "routing/decide.h"
#include "store/effects.h"
#include "store/journal.h"

/* Adds a decision's effects, and drops those that it has made pointless. */
void outbox_follow(struct round *round, const struct entry *entry, const struct situation *situation,
                   const struct decision *decision);

/* Adds what an agent asks for through a tool, ahead of all that routing it will add. Gives the effect's id.
 */
int64_t outbox_add_write(struct round *round, int64_t thread_id, const char *repository,
                         const struct effect *effect);
/* Names the thread's newest event as the one that such a write belongs to. */
void outbox_credit_last_event(struct round *round, int64_t thread_id, int64_t effect_id);

/* Saves an effect's new state, and lets go what was waiting for that. */
void outbox_set_state(struct round *round, struct stored_effect *stored, enum effect_state state,
                      const char *cause);
/* The thread's labels are as good as they will get. */
void outbox_release_triggers(struct round *round, int64_t thread_id);

/* A comment stands on GitHub for this effect. If another does too, the later of the two is deleted. */
void outbox_comment_stands(struct round *round, const struct stored_effect *comment, int64_t id,
                           const char *node_id);
void outbox_delete_copy(struct round *round, const struct stored_effect *comment, const char *node_id);
