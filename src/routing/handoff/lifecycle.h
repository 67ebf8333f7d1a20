/* How a handoff moves from state to state. For the routing layer only. */
#pragma once

#include "routing/draft.h"

/* Frees its place at the agent, and drops offers of it that have not yet arrived. */
void lifecycle_release(struct draft *draft, struct handoff *handoff);
/* Records the state, keeping the agent's load, the deadline and the offers under way in step with it. */
void lifecycle_enter(struct draft *draft, struct handoff *handoff, enum handoff_state state,
                     const char *reason);

/* Puts it to an agent, afresh: offered if the agent has room, else queued. An agent that loses it is told. */
void lifecycle_assign(struct draft *draft, struct handoff *handoff, const char *agent, const char *reason);
/* Offers it to its agent, if it has room. With its_turn, others in the queue don't come first. */
void lifecycle_offer(struct draft *draft, struct handoff *handoff, bool its_turn, const char *reason);
void lifecycle_acknowledge(struct draft *draft, struct handoff *handoff, const char *by);
/* Its agent, to which it is offered, reports that it is at work. The note may be NULL. */
void lifecycle_progress(struct draft *draft, struct handoff *handoff, const char *note);
/* An agent says "done" of work that only GitHub can show to be. */
void lifecycle_claim(struct draft *draft, struct handoff *handoff, const char *by);
/* Puts it to a fallback, or escalates, if the thread's repository is not open to its agent. True if it did.
 */
bool lifecycle_check_reach(struct draft *draft, struct handoff *handoff);
/* The first of the fallbacks of these agents that is none of them, nor the sender, and may see the thread; or
 * NULL. */
const char *lifecycle_fallback(const struct draft *draft, const struct texts *tried,
                               const struct message *message);
/* The agent was silent or failed: offers it again, or to a fallback, or escalates. response is NULL for
 * silence. */
void lifecycle_miss(struct draft *draft, struct handoff *handoff, const char *reason,
                    const struct message *response);
/* The agent has said "later". */
void lifecycle_defer(struct draft *draft, struct handoff *handoff);
/* Why the agent may not be given that post; or NULL. */
const char *lifecycle_obstacle(const struct draft *draft, const char *name, const struct message *message);
void lifecycle_deadline(struct draft *draft, struct handoff *handoff);

/* how may be NULL. */
void lifecycle_resolve(struct draft *draft, struct handoff *handoff, const char *by, const char *how,
                       json_object *news);
void lifecycle_escalate(struct draft *draft, struct handoff *handoff, const char *reason);
/* The same, for what an agent has said. */
void lifecycle_ask(struct draft *draft, struct handoff *handoff, const char *reason,
                   const struct message *question);
/* Tells its agent and its sender. With still_wanted, a handoff that joined this one takes over. */
void lifecycle_cancel(struct draft *draft, struct handoff *handoff, const char *reason, bool still_wanted);
