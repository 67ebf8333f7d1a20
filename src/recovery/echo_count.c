#include "recovery/echo_count.h"

#include "base/clock.h"
#include "store/echoes.h"

/* How far apart a write and its echo may be. One that is further off is fetched. */
#define ECHO_WITHIN (10 * SECOND)
/* The least time for which a GitHub keeps its log. */
#define LOGGED_FOR (3 * DAY)

static bool pair_up(const struct moments *deliveries, const struct moments *writes, int64_t skew)
{
    if (deliveries->count != writes->count)
        return false;
    for (size_t i = 0; i < writes->count; i++)
        if (llabs(deliveries->items[i] - skew - writes->items[i]) > ECHO_WITHIN)
            return false;
    return true;
}

void echo_count_pass_over(struct db *db, int64_t listed_at, int64_t skew)
{
    SCOPED_ARENA(arena);
    const int64_t to = listed_at - skew;
    echoes_note_stored(db);
    const struct wanted_groups groups = echoes_candidates(db, arena, to - HOUR);
    ARRAY_EACH (group, &groups) {
        const int64_t from = group->delivered_at.items[0] - skew - ECHO_WITHIN;
        const struct moments due = echoes_due(db, arena, &group->kind, from, to);
        if (pair_up(&group->delivered_at, &due, skew))
            echoes_settle(db, &group->kind, from, to);
    }
}

void echo_count_review(struct db *db, int64_t listed_at)
{
    echoes_note_stored(db);
    echoes_want_doubted(db, listed_at - LOGGED_FOR);
}
