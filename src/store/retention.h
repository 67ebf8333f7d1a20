/* Removes the text of finished work. What makes a replay known stays. */
#pragma once

#include "store/db.h"

/* Prunes one small batch of each table, and says whether more is left. */
bool retention_prune(struct db *db, int64_t retention);
