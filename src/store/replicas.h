/* The store's own row, and the routers that use it. */
#pragma once

#include "store/db.h"

struct store_state {
    int64_t alive_at;      /* when a router last showed that it was running */
    const char *own_login; /* NULL while it is not known */
};

/* A transaction that journals or rules must call this first. */
struct store_state store_state(struct db *db, struct arena *arena);
/* After the clock was set back by so much: deadlines, retries and limits keep the time that they had left. */
void store_set_back(struct db *db, int64_t by);
void store_set_own_login(struct db *db, const char *login);

/* Shows that this replica runs. Those that have been silent since that time lose their claims. */
void replicas_renew(struct db *db, int64_t replica, int64_t silent_since);
void replicas_leave(struct db *db, int64_t replica);
int64_t replicas_count(struct db *db, int64_t seen_since);
