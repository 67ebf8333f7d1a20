/* Stored things as the API shows them. All text from posts leaves here redacted. */
#pragma once

#include "api/route.h"
#include "routing/thread.h"

/* From a row's "data". Zeroed if that is damaged. */
struct thread view_read_thread(struct arena *arena, const char *data);
/* "open", "closed" or "gone". */
const char *view_thread_state(const struct thread *thread);
/* The router's login as the store remembers it, or NULL. */
const char *view_own_login(struct round *round, struct arena *arena);

/* Each fills in an object. A whole handoff also has its post and its findings. */
void view_handoff(struct round *round, struct arena *arena, int64_t serial, bool whole, json_object *object);
/* From a row with all of the outbox's columns. */
void view_effect(struct round *round, struct arena *arena, const struct row *row, json_object *object);
/* With its decision and, unless the thread is NULL, its post. Gives the stored size of the event. */
size_t view_event(struct round *round, struct arena *arena, int64_t id, const struct thread *thread,
                  json_object *object);
