#include "store/lanes.h"

#include "store/db/query.h"

struct lane lanes_load(struct db *db, struct arena *arena, const char *name)
{
    const struct row row = db_first(db, arena, "lane", VALUES(name));
    return (struct lane){
        .name = text_copy(arena, name),
        .wake_at = row_number(&row, "wake_at"),
        .retry_at = row_number(&row, "retry_at"),
        .blocked_until = row_number(&row, "blocked_until"),
        .blocks = row_number(&row, "blocks"),
        .last_mutation_at = row_number(&row, "last_mutation_at"),
        .throttled = row_number(&row, "throttled"),
        .failing = row_number(&row, "failing"),
        .cause = row_text(&row, "cause"),
    };
}

void lanes_save(struct db *db, const struct lane *lane)
{
    db_change(db, "save_lane",
              VALUES(lane->name, lane->wake_at, lane->retry_at, lane->blocked_until, lane->throttled,
                     lane->blocks, lane->failing, lane->last_mutation_at, lane->cause));
}

struct texts lanes_due(struct db *db, struct arena *arena, int64_t limit)
{
    return db_texts(db, arena, "due_lanes", VALUES(db->now, limit));
}

int64_t lanes_next_wake(struct db *db)
{
    return db_number(db, "next_lane_time", NO_VALUES);
}

void lanes_wake_all(struct db *db)
{
    db_change(db, "wake_lanes", VALUES(db->now));
}
