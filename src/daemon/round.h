/* One transaction on the store, with all that is to happen only if it is committed. */
#pragma once

#include "base/map.h"
#include "config/config.h"
#include "daemon/task.h"
#include "store/db.h"

struct round {
    struct daemon *daemon;
    struct db *db;
    struct arena *arena; /* freed when the round ends */
    const struct config *config;
    int64_t now;

    /* The rest is for writing. */
    int64_t replica;
    const char *own_login; /* NULL while it is not known */
    int64_t next_at;       /* when another round has something to do */
    int64_t deliveries;    /* journaled in this round */
    size_t parcels;        /* claimed in this round */
    int64_t deciding;      /* the event to blame if the round is faulty, or 0 */
    struct load *loads;    /* NULL until they are needed */
    ARRAY(struct lane *) lanes;
    struct map lanes_by_name;
    ARRAY(struct counted) tallies;
    struct map tallies_by_name;
    ARRAY(int64_t) arrivals; /* when each delivery that this round decided was stored */
    struct buffer log, conversation;
    struct tasks sequels;
};

struct counted {
    const char *kind, *name;
    int64_t *count;
};

/* Starts a transaction. round_end must follow. */
struct round round_begin(struct daemon *daemon, struct db *db);
/* Commits, and hands the tasks back to the loop before the round's sequels. On failure it keeps the tasks. */
bool round_end(struct round *round, struct tasks *tasks, struct error *error);

/* Calls back on the loop's thread when the round has ended, well or not. */
void round_then(struct round *round, task_done *sequel, void *context);
/* Asks for another round, no later than that. */
void round_again_at(struct round *round, int64_t time);
/* Adds to a lasting counter. */
void round_tally(struct round *round, const char *kind, const char *name, int64_t count);
