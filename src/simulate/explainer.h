/* Explains one event as its thread stood at the time, by deciding the earlier ones in a simulation first. */
#pragma once

#include "routing/policy.h"
#include "store/journal.h"

struct explainer;

/* The policy must live as long as the arena. own_login may be NULL. */
struct explainer *explainer_new(struct arena *arena, const struct policy *policy, const char *own_login);
/* The oldest first. An entry that is not from a store needs only its event and decided_at. */
void explainer_recall(struct explainer *explainer, const struct entry *earlier);
/* The explanation (simulate/explanation.h) has an array "caveats", to which the caller may add. */
json_object *explainer_finish(struct explainer *explainer, const struct entry *entry);

/*
 * Explains an event of whose thread nothing is known. If its author was only assumed, the explanation says
 * so, and has as "public" the one for a stranger's post, where that comes out differently.
 */
json_object *explainer_alone(struct arena *arena, const struct policy *policy, const char *own_login,
                             const struct event *event, bool author_assumed, int64_t time);
