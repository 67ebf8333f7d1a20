/* What falls due in a thread, other than a handoff's deadline. A timer becomes one of the router's own
 * events. */
#pragma once

#include "event/kinds.h"
#include "store/db.h"

struct timer {
    int64_t thread_key;
    const struct event_type *type;
};
NAMED_ARRAY(timers, struct timer);

/* UNLIMITED clears it. */
void timers_set(struct db *db, struct timer timer, int64_t due_at);
/* Takes them out of the store, the earliest first. */
struct timers timers_take_due(struct db *db, struct arena *arena, int64_t until, int64_t limit);
