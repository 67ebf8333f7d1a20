/* What a decision needs to know beyond its own thread. */
#pragma once

#include "routing/policy.h"

/* How busy an agent is. A count matters only where the agent has a limit on it. */
struct load {
    const char *agent;
    int64_t offered;
    int64_t offers_this_hour;
    bool has_queue;
    int64_t oldest_offer; /* of those this hour; not stored */
};

/* How many more offers the agent can take now; 0 or less if none. */
int64_t load_room(const struct load *load, const struct agent *agent, const struct limits *limits);

/* A finding as it stands in a handoff of another thread in the repository. */
struct precedent {
    const char *fingerprint, *severity;
    const char *handoff_id, *from;
    const char *agent; /* NULL if it went straight to a person */
    enum handoff_state state;
    int64_t ended_at;
};

/* What the rest of the store says. Zeroed, it is an idle router. */
struct facts {
    ARRAY(struct load) loads; /* in the order of the policy's agents */
    ARRAY(struct precedent) precedents;
    int64_t untrusted_replies_this_hour;
    bool close_failed; /* the close that a rule asked for was parked or dropped */
    int64_t told_at;   /* for a deadline: when the handoff's untold effect was first tried, or 0 */
};
extern const struct shape facts_shape;

/* Adds what one of a handoff's findings is a precedent for: each agent that it was put to, or a person. */
void facts_add_precedents(struct arena *arena, struct facts *facts, const struct handoff *handoff,
                          const struct finding *finding);
