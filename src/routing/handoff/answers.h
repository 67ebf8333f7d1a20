/* Finds the handoffs that an answer is about, and acts on it. For the routing layer only. */
#pragma once

#include "routing/draft.h"

/* False if several handoffs could be meant and the answer doesn't say which. */
bool answers_take(struct draft *draft, const struct answer *answer);
/* Applies the answers that arrived before this new handoff did. */
void answers_catch_up(struct draft *draft, struct handoff *handoff);
/* The ids of the handoffs that an answer could mean. */
struct texts answers_subjects(struct arena *arena, const struct thread *thread, const struct answer *answer);
