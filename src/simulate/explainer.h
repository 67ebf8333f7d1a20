/* Explains one event as its thread stood at the time, by deciding the earlier ones in a simulation first. */
#pragma once

#include "event/event.h"
#include "routing/policy.h"

struct explainer;

/* The policy and the event must live as long as the arena. own_login may be NULL. */
struct explainer *explainer_new(struct arena *arena, const struct policy *policy, const char *own_login,
                                const struct event *event);
/* The oldest first. */
void explainer_recall(struct explainer *explainer, const struct event *earlier, int64_t time);
/* The explanation (simulate/explanation.h) has an empty array "caveats" for the caller. */
json_object *explainer_finish(struct explainer *explainer, int64_t time);

/*
 * Explains an event of whose thread nothing is known. If its author was only assumed, the explanation says
 * so, and has as "public" the one for a stranger's post, where that comes out differently.
 */
json_object *explainer_alone(struct arena *arena, const struct policy *policy, const char *own_login,
                             const struct event *event, bool author_assumed, int64_t time);
