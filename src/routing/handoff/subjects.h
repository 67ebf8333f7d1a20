/* Finds the handoffs that an answer is about. */
#pragma once

#include "routing/thread.h"

/* Whether the answer's sender may answer the handoff, and could have seen it. */
bool subjects_include(const struct answer *answer, const struct handoff *handoff);
/* Sets ambiguous if several could be meant and the answer does not say which. */
struct handoffs subjects_find(struct arena *arena, const struct thread *thread, const struct answer *answer,
                              bool *ambiguous);
/* Whether the answer names an attempt other than the handoff's last. */
bool subjects_is_outdated(const struct answer *answer, const struct handoff *handoff);
/* Whether its sender has lost the handoff to another agent. */
bool subjects_is_by_former_agent(const struct answer *answer, const struct handoff *handoff);
/* Whether a person has had the work offered again after this answer was written, which does not finish it. */
bool subjects_is_overtaken(const struct answer *answer, const struct handoff *handoff);
