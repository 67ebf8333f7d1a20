/* A lane is one destination of effects, which is throttled, and fails, apart from all others. */
#pragma once

#include "store/db.h"

struct lane {
    const char *name;
    int64_t wake_at;       /* when it next has something to do */
    int64_t retry_at;      /* while it is failing: when the next few retries may go */
    int64_t blocked_until; /* nothing goes before then */
    int64_t blocks;        /* in a row */
    int64_t last_mutation_at;
    bool throttled;    /* the block is the other side's wish, so neither a start nor a reload lifts it */
    bool failing;      /* the last request got no proper answer */
    const char *cause; /* of the block, or the failure */
};

/* A new one is idle. */
struct lane lanes_load(struct db *db, struct arena *arena, const char *name);
void lanes_save(struct db *db, const struct lane *lane);
struct texts lanes_due(struct db *db, struct arena *arena, int64_t limit);
/* 0 if there is no lane. */
int64_t lanes_next_wake(struct db *db);
/* Also lifts each block that is not the other side's wish. */
void lanes_wake_all(struct db *db);
