/* Load, decide, save: the way of every event, whoever made it. */
#pragma once

#include "engine/engine.h"
#include "store/handoffs.h"

/*
 * Decides journaled events in their order, with a number of round trips that does not grow while they are
 * about different threads. Those that are queued leave the queue. Gives how many were decided or parked.
 */
size_t batch_decide(struct engine *engine, const struct entries *entries, bool queued);
/* Journals an event and decides it at once. The ruling is in the arena. A duplicate is ignored. */
struct ruling batch_take(struct engine *engine, struct arena *arena, struct entry *entry);

/* Journals one of the router's own events about a handoff. It needs only its type and particulars. */
struct entry batch_journal_internal(struct engine *engine, const struct handoff_home *home,
                                    struct event event);
/* In the order of the policy's agents, as they stand after the decisions so far. */
struct load *batch_loads(struct engine *engine);
