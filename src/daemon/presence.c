#include "daemon/presence.h"

#include "base/clock.h"
#include "base/digest.h"
#include "daemon/decider.h"

#define SHOW_WHEN_BUSY (SECOND / 4)
enum {
    SHOWS_PER_LEASE = 3
};

struct presence presence_new(void)
{
    return (struct presence){.replica = digest_number(digest_random())};
}

void presence_disown(struct presence *presence)
{
    presence->replica = presence_new().replica;
    presence->shown_at = MIN(presence->shown_at, 1);
}

void presence_end(struct round *round)
{
    db_change(round->db, "leave_replicas", VALUES(round->replica));
    db_change(round->db, "wake_lanes", VALUES(round->now));
}

static void show(struct round *round, bool starts)
{
    struct db *const db = round->db;
    db_change(db, "set_alive", VALUES(round->now));
    db_change(db, "renew_replica", VALUES(round->replica, round->now));
    /* Whoever opens a SQLite file is alone with it. */
    const int64_t silent_since =
        starts && !db_is_shared(db) ? UNLIMITED : round->now - round->config->store.lease;
    if (db_change(db, "forget_replicas", VALUES(round->replica, silent_since)))
        db_change(db, "wake_lanes", VALUES(round->now));
}

void presence_keep(struct round *round, struct presence *presence, bool must_write, bool round_writes)
{
    const struct row store = db_first(round->db, round->arena, "about_store", NO_VALUES);
    const int64_t downtime = round->now - row_number(&store, "alive_at");
    const int64_t since_shown = round->now - presence->shown_at;
    const bool starts = !presence->shown_at;
    round->replica = presence->replica;
    round->own_login = row_text(&store, "own_login");

    if (downtime > (starts ? 0 : round->config->store.lease))
        db_change(round->db, "postpone_deadlines", VALUES(downtime));
    if (starts)
        decider_suspect_crash(round);
    const int64_t show_every = round->config->store.lease / SHOWS_PER_LEASE;
    if (must_write || since_shown < 0 || since_shown >= (round_writes ? SHOW_WHEN_BUSY : show_every)) {
        show(round, starts);
        presence->shown_at = round->now;
    }
    round_again_at(round, presence->shown_at + show_every);
}
