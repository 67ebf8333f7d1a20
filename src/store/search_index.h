/*
 * Lets a search of the events pass over those that cannot match. For each block of ids it notes which runs of
 * four characters occur, in a Bloom filter. That is done in the background, so storing an event costs no
 * more.
 */
#pragma once

#include "store/db.h"
#include "store/db/rows.h"

/* The columns of scan_events that a search looks at. It ends with NULL. */
extern const char *const search_columns[];

/* Indexes a few blocks that are new or out of date. Says whether more are waiting. */
bool search_index_update(struct db *db);
/* Lowers an id to stay below, past the blocks in which one of the texts is in no searched column. */
int64_t search_index_skip(struct db *db, const struct texts *texts, int64_t below);
