/*
 * A whole router in memory, on a clock of its own: it decides events across threads, and makes the events for
 * deadlines, room at an agent and ended leaders as the daemon does. It sends nothing, and takes every agent
 * to have been told of an offer at once.
 */
#pragma once

#include "routing/decide.h"

/* One decision. All of it is gone when the observer returns. */
struct simulation_step {
    struct arena *arena;
    const struct situation *situation;
    const struct decision *decision;
    const struct trace *trace; /* empty unless traced */
};

struct simulation_setup {
    const struct policy *policy;
    const char *own_login; /* may be NULL */
    bool traced;
    /* Called once the decision is saved. It may look at the simulation, but not feed or advance it. */
    void (*observe)(void *context, const struct simulation_step *step);
    void *context;
};

struct simulation;

/* It lives as long as the arena, and so must the policy. Its clock starts at 0. */
struct simulation *simulation_new(struct arena *arena, struct simulation_setup setup);

/* Decides all that falls due up to a time. With UNLIMITED, the clock stops when nothing more is due. */
void simulation_advance(struct simulation *simulation, int64_t until);
/* Advances to the time, unless it has passed, and decides the event and all that follows from it at once. */
void simulation_feed(struct simulation *simulation, const struct event *event, int64_t time);

int64_t simulation_now(const struct simulation *simulation);
/* When something may next happen without an event, or UNLIMITED. */
int64_t simulation_next_due(const struct simulation *simulation);
/* Valid until the next decision; NULL if no event has been about it. */
const struct thread *simulation_thread(const struct simulation *simulation, int64_t id);
