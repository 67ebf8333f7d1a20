#include "store/idle.h"

#include "base/clock.h"
#include "store/db/query.h"

struct idle_schedule idle_store_schedule(struct db *db)
{
    SCOPED_ARENA(arena);
    const struct row row = db_first(db, arena, "idle_schedule", NO_VALUES);
    const int64_t next_at = row_number(&row, "next_at");
    return (struct idle_schedule){next_at ? next_at : UNLIMITED, row_number(&row, "idle_scan")};
}

void idle_store_follow_rules(struct db *db, const char *signature)
{
    db_change(db, "set_idle_rules", VALUES(text_or(signature, "")));
}

struct thread_keys idle_store_keys(struct db *db, struct arena *arena, int64_t from, int64_t limit)
{
    return threads_keys(db, arena, "threads_to_scan", VALUES(from, limit));
}

struct thread_keys idle_store_scan(struct db *db, struct arena *arena, int64_t from, int64_t limit)
{
    const struct thread_keys keys = idle_store_keys(db, arena, from, limit);
    db_change(db, "set_idle_scan", VALUES((int64_t)keys.count < limit ? 0 : keys.items[keys.count - 1] + 1));
    return keys;
}

void idle_store_set(struct db *db, int64_t key, int64_t due_at)
{
    db_change(db, "set_idle_due", VALUES(key, due_at == UNLIMITED ? 0 : due_at));
}

struct thread_keys idle_store_due(struct db *db, struct arena *arena, int64_t until, int64_t limit)
{
    return threads_keys(db, arena, "idle_threads", VALUES(until, limit));
}

bool idle_store_is_reading(struct db *db)
{
    return db_number(db, "idle_look_up_under_way", VALUES(RANK_OF_IDLE_RULES)) != 0;
}
