#include "store/counts.h"

#include "base/clock.h"
#include "store/db/query.h"

void counts_add(struct db *db, const char *kind, const char *name, int64_t count)
{
    db_change(db, "add_tally", VALUES(kind, name, count, db->now));
}

struct counter counts_get(struct db *db, const char *kind, const char *name)
{
    SCOPED_ARENA(arena);
    const struct row row = db_first(db, arena, "tally_count", VALUES(kind, name));
    return (struct counter){row_number(&row, "count"), row_number(&row, "last_at")};
}

void usage_add(struct db *db, const char *name)
{
    db_change(db, "add_usage", VALUES(name, db->now));
    db_outdate(db, value_of_text(name));
}

struct usage usage_within(struct db *db, const char *name, int64_t period, int64_t most)
{
    SCOPED_ARENA(arena);
    const struct row row = most == UNLIMITED
                               ? (struct row){0}
                               : db_first(db, arena, "recent_usage", VALUES(name, db->now - period, most));
    return (struct usage){row_number(&row, "count"), row_number(&row, "oldest")};
}
