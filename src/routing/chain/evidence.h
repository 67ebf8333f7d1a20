/* Settles handoffs by what GitHub shows, rather than by an agent's word. For the routing layer only. */
#pragma once

#include "routing/draft.h"

/* In a review's memory. */
#define MARK_DISMISSED "dismissed"

/* Whether what that login did counts as the agent's own work. */
bool evidence_is_by(const struct policy *policy, const char *agent, const char *login);
/* Resolves it, unless it has ended. An agent whose work someone else has done is told to stop. A
 * run is not stopped: it keeps the evidence until it ends. */
void evidence_settle(struct draft *draft, struct handoff *handoff, const struct evidence *evidence);
/* True if the run had evidence, which has now resolved the handoff. */
bool evidence_end_run(struct draft *draft, struct handoff *handoff);
/* Follows a review of the head, or an agent's assigning itself. */
void evidence_take_review(struct draft *draft);
void evidence_take_assignment(struct draft *draft);
