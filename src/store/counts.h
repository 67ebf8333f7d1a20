/* Lasting counters, and the recent uses of whatever has an hourly limit. */
#pragma once

#include "store/db.h"

struct counter {
    int64_t count, last_at;
};

void counts_add(struct db *db, const char *kind, const char *name, int64_t count);
struct counter counts_get(struct db *db, const char *kind, const char *name);

struct usage {
    int64_t count, oldest; /* of the newest `most` uses */
};

#define USAGE_IDLE_ACTIONS "idle actions"
void usage_add(struct db *db, const char *name);
struct usage usage_within(struct db *db, const char *name, int64_t period, int64_t most);
