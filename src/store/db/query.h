/* Runs the statements of store/sql by their names. */
#pragma once

#include "store/db/driver.h"

struct rows db_query(struct db *db, struct arena *arena, const char *name, struct values values);
/* The first row; without one, a row that is not found and whose columns are all NULL. */
struct row db_first(struct db *db, struct arena *arena, const char *name, struct values values);
/* The first column of the first row, or 0. */
int64_t db_number(struct db *db, const char *name, struct values values);
/* The first column of each row. */
struct texts db_texts(struct db *db, struct arena *arena, const char *name, struct values values);

void db_change(struct db *db, const char *name, struct values values);
/* Likewise, and sets the number of rows changed by the next db_wait or db_commit. */
void db_change_counted(struct db *db, const char *name, struct values values, int64_t *changed);
/* Waits for that number. */
int64_t db_count_changes(struct db *db, const char *name, struct values values);
/* What was prefetched with this among its values must be read again. */
void db_outdate(struct db *db, struct value value);
