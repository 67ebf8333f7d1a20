/* Removes text: that of finished work, and all of one thread's. What makes a replay known stays. */
#pragma once

#include "store/db.h"

/* Prunes one small batch of each table, and says whether more is left. A finding is a repeat for that long.
 */
bool retention_prune(struct db *db, int64_t retention, int64_t repeat_after);
/* Spares only the events that wait to be decided, other than the one with that id. */
void retention_forget(struct db *db, int64_t thread_key, int64_t event_id);
bool retention_has_undecided(struct db *db, int64_t thread_key);
