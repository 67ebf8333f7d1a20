/* Decides threads from their history on GitHub, and strikes out the effects that it has overtaken. */
#pragma once

#include "daemon/round.h"
#include "github/read/history.h"

struct histories {
    struct history *items;
    size_t count, capacity;
};

/*
 * Adds {thread, effects} for each to the array: what is left to be sent. Unless it applies, the store and the
 * round stay as they were.
 */
void backfill_decide(struct round *round, const struct histories *histories, bool applies,
                     json_object *threads);

/* The history as the events that could have made it, in their order. Pure. */
struct events {
    struct event *items;
    size_t count, capacity;
};

struct events backfill_events(struct arena *arena, const struct history *history, const char *own_login);
