/* When idle rules are next due in each thread. */
#pragma once

#include "store/threads.h"

struct idle_schedule {
    int64_t next_at;   /* UNLIMITED if nothing is due */
    int64_t scan_from; /* the times from this key on are those of earlier rules; 0 if none is */
};

struct idle_schedule idle_store_schedule(struct db *db);
/* Starts a scan, unless the times are those of rules with this signature already. */
void idle_store_follow_rules(struct db *db, const char *signature);
struct thread_keys idle_store_keys(struct db *db, struct arena *arena, int64_t from, int64_t limit);
/* The keys of the next threads for the scan, which is then moved past them. */
struct thread_keys idle_store_scan(struct db *db, struct arena *arena, int64_t from, int64_t limit);
void idle_store_set(struct db *db, int64_t key, int64_t due_at);
/* The longest overdue first. */
struct thread_keys idle_store_due(struct db *db, struct arena *arena, int64_t until, int64_t limit);
/* Whether a look-up for an idle rule is about to be sent, or under way. */
bool idle_store_is_reading(struct db *db);
