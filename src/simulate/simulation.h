/* The real engine on a scratch store and its own clock. It sends nothing; agents count as told at once. */
#pragma once

#include "base/clock.h"
#include "engine/engine.h"
#include "store/threads.h"

struct simulation {
    struct engine engine; /* its observer and its tracing may be set at any time; its clock starts at 0 */
    struct config config;
    int64_t idle_actions_per_hour; /* the policy's own, also while idle rules are held */
};

/* It lives as long as the arena, and so must the policy. own_login may be NULL. */
struct simulation *simulation_new(struct arena *arena, const struct policy *policy, const char *own_login);
/* Whether the scratch store has held, which a full disk can prevent. It ends the simulation. */
bool simulation_end(struct simulation *simulation, struct error *error);

/* While they are held, the passing of time sets off no idle rule. */
void simulation_hold_idle_rules(struct simulation *simulation, bool holds);
/* Decides all that falls due up to a time. */
void simulation_advance(struct simulation *simulation, int64_t until);
/* Advances to the time, then decides the event and all that follows at once. Gives its thread's key. */
int64_t simulation_feed(struct simulation *simulation, const struct event *event, int64_t time);
/* One of a decision's notices, as it would be sent now. */
const char *simulation_notice(struct arena *arena, const struct simulation *simulation,
                              const struct step *step, const struct effect *notice);
/* Decides only this event, at its time. One that is stored has the facts that it had then. */
void simulation_replay(struct simulation *simulation, const struct entry *entry);
