/* The one pure function behind all routing: from an event and its thread to a new thread and effects. */
#pragma once

#include "routing/decision.h"
#include "routing/rules/match.h"

/* Which of its thread's handoffs decide will want for a sealed event. own_login may be NULL. */
enum thread_detail decide_detail(const struct policy *policy, const struct event *event,
                                 const char *own_login);
/* The fingerprints whose precedents decide will want. */
struct texts decide_fingerprints(struct arena *arena, const struct situation *situation);

/* trace may be NULL. The decision points into the situation and the arena. */
struct decision decide(struct arena *arena, const struct situation *situation, struct trace *trace);
