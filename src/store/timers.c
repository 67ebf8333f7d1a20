#include "store/timers.h"

#include "base/clock.h"
#include "store/db/query.h"

void timers_set(struct db *db, struct timer timer, int64_t due_at)
{
    if (due_at == UNLIMITED)
        db_change(db, "clear_timer", VALUES(timer.thread_key, timer.type->name));
    else
        db_change(db, "set_timer", VALUES(timer.thread_key, timer.type->name, due_at));
}

struct timers timers_take_due(struct db *db, struct arena *arena, int64_t until, int64_t limit)
{
    const struct rows rows = db_query(db, arena, "due_timers", VALUES(until, limit));
    struct timers timers = {0};
    ARRAY_EACH (row, &rows) {
        const struct timer timer = {row_number(row, "thread_id"),
                                    event_type_named(arena, NULL, row_text(row, "name"))};
        db_change(db, "clear_timer", VALUES(timer.thread_key, row_text(row, "name")));
        if (timer.type)
            *ARRAY_ADD(arena, &timers) = timer;
    }
    return timers;
}
