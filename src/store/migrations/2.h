/* From format 1 to 2. It works on the stored JSON, so that later changes to the structs leave it right. */
#pragma once

#include "event/event.h"
#include "store/db.h"

/* After 2.sql, in the same transaction. It logs its progress. */
void migration_2_convert(struct db *db);
/* The event as format 1 wrote it, and hashed it to know a replay. */
const char *migration_2_old_record(struct arena *arena, const struct event *event);
