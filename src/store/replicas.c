#include "store/replicas.h"

#include "store/db/query.h"

struct store_state store_state(struct db *db, struct arena *arena)
{
    const struct row row = db_first(db, arena, "about_store", NO_VALUES);
    db->last_event = MAX(row_number(&row, "last_event"), 0);
    db->last_turn = row_number(&row, "last_turn");
    db->migrated_at = row_number(&row, "migrated_at");
    return (struct store_state){row_number(&row, "alive_at"), row_text(&row, "own_login")};
}

void store_set_back(struct db *db, int64_t by)
{
    static const char *const statements[] = {"set_back_router", "set_back_replicas", "set_back_usage",
                                             "set_back_lanes",  "set_back_waiting",  "set_back_effects",
                                             "set_back_events", "set_back_handoffs", "set_back_sweep"};
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        db_change(db, statements[i], VALUES(by, db->now));
}

void store_set_own_login(struct db *db, const char *login)
{
    db_change(db, "set_own_login", VALUES(login));
}

void replicas_renew(struct db *db, int64_t replica, int64_t silent_since)
{
    db_change(db, "set_alive", VALUES(db->now));
    db_change(db, "renew_replica", VALUES(replica, db->now));
    if (db_count_changes(db, "forget_replicas", VALUES(replica, silent_since)))
        db_change(db, "wake_lanes", VALUES(db->now));
}

void replicas_leave(struct db *db, int64_t replica)
{
    db_change(db, "leave_replicas", VALUES(replica));
    db_change(db, "wake_lanes", VALUES(db->now));
}

int64_t replicas_count(struct db *db, int64_t seen_since)
{
    return db_number(db, "live_replicas", VALUES(seen_since));
}
