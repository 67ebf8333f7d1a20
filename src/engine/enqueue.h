/* How effects enter the outbox, and change their state there. */
#pragma once

#include "engine/engine.h"
#include "store/effects.h"

#define CHAT_LANE "chat"

/* "github:OWNER", since GitHub's limits are an installation's; "push:AGENT" and the like; "escalation";
 * CHAT_LANE. */
const char *enqueue_lane(struct arena *arena, const struct config *config, const char *repository,
                         const struct effect *effect);
/* The owner is NULL for a personal token. */
const char *enqueue_github_lane(struct arena *arena, const char *owner);
bool enqueue_is_github_lane(const char *lane);

/* Adds a decision's effects, and drops those that it makes pointless. echoed is what an echo is of. */
void enqueue_decision(struct engine *engine, const struct step *step, const struct stored_effect *echoed);
/* Has a commit's checks read once they have settled, if it is a watched head. Gives the lane, for the caller
 * to wake. *count, unless that is NULL, says after a wait of how many pull requests. */
const char *enqueue_checks(struct engine *engine, const struct hint *hint, int64_t *count);
/* Adds an agent's own write, ahead of all that routing it will add. Gives the effect's id. */
int64_t enqueue_write(struct engine *engine, int64_t thread_key, const char *repository,
                      const struct effect *effect);

/* Saves an effect's new state, and lets go what was waiting for that. */
void enqueue_set_state(struct engine *engine, struct stored_effect *stored, enum effect_state state,
                       const char *cause);
/* The thread's labels are as good as they will get. */
void enqueue_release_triggers(struct engine *engine, int64_t thread_key);
/* A comment stands on GitHub for this effect. If another does too, the later of the two is deleted. */
void enqueue_note_comment(struct engine *engine, const struct stored_effect *comment, int64_t id,
                          const char *node_id);
void enqueue_deletion(struct engine *engine, const struct stored_effect *comment, const char *node_id);
