/* Stored things as the API shows them. All text from posts leaves here redacted. */
#pragma once

#include "api/route.h"
#include "store/threads.h"

/* Without its handoffs. What is damaged is zeroed. */
struct stored_thread view_load_thread(struct transaction *tx, struct arena *arena, int64_t key);

/* Each fills in an object. A whole handoff also has its post and its findings. */
void view_handoff(struct transaction *tx, struct arena *arena, const char *id, bool whole,
                  json_object *object);
void view_effect(struct transaction *tx, struct arena *arena, const struct stored_effect *stored,
                 json_object *object);
/* With its decision and, unless the thread is NULL, its post. */
void view_event(struct transaction *tx, struct arena *arena, struct entry entry,
                const struct stored_thread *stored, bool all_versions, json_object *object);
/* The ruling on an event, with when and under which configuration it was made; or NULL. */
json_object *view_decision(struct arena *arena, const struct entry *entry);
