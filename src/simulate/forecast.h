/* What each idle rule would do to a thread that nobody touches again. */
#pragma once

#include "simulate/simulation.h"

struct prospect {
    const struct rule *rule;
    int64_t at;             /* when it first matches; 0 if it never does */
    struct trace_step miss; /* why it never does */
};
NAMED_ARRAY(prospects, struct prospect);

/*
 * Lets time pass from now on, and so uses the simulation up. The event tells which thread is meant. If it is
 * an idle event, it stands for the router's first read of the thread.
 */
struct prospects forecast_of(struct arena *arena, struct simulation *simulation, const struct event *event,
                             int64_t now);
