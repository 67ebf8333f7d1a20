/* Takes events from the journal: loads what each needs, decides it, and saves all that follows. */
#pragma once

#include "daemon/round.h"
#include "routing/decide.h"
#include "store/journal.h"

struct decider {
    int64_t burst_until;
    int64_t decided; /* in the last round, if that ran out of time; else 0 */
    bool yields;     /* to a burst of deliveries */
};

/* Decides a batch of the undecided events. */
void decider_work(struct round *round, struct decider *decider);
/* At a start, the events that were next may be what ended the last run. */
void decider_suspect_crash(struct round *round);

/* Journals an event and decides it at once. The ruling is in the arena. A duplicate is ignored. */
struct ruling decider_take(struct round *round, struct arena *arena, const struct event *event,
                           const char *source);
/* Journals an event about a handoff, to be decided in its turn. */
void decider_add_order(struct round *round, struct event order);
/* Offers queued handoffs to each agent that has room. */
void decider_fill_room(struct round *round);
