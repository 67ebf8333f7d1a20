/*
 * One connection to the store, for one thread at a time. Calls block. Statements are called by their names in
 * this folder's SQL files. After a failure the rest of a transaction does nothing and finds nothing, so
 * callers check once, at db_commit.
 */
#pragma once

#include "base/error.h"
#include "store/rows.h"

struct db;

enum db_role {
    DB_WRITER, /* creates or migrates the store, and keeps other routers out of a SQLite file */
    DB_READER,
    DB_SOLE_READER, /* of a SQLite file, which it keeps routers out of */
    DB_LISTENER,    /* of a shared store, for db_hear alone */
};

/* A place is a SQLite file's path or a PostgreSQL URL. Several routers may share the latter. */
bool db_place_is_shared(const char *place);
/* In words, without any password. */
const char *db_place_name(const char *place);

struct db *db_open(const char *place, enum db_role role, struct error *error);
/* Takes NULL. */
void db_close(struct db *db);
/* Fills an empty file with one state of the store. For a reader, outside any transaction. */
bool db_copy(struct db *db, const char *path, struct error *error);

bool db_is_shared(const struct db *db);
/* Has the word heard by every listener of a shared store, if the transaction is committed. */
void db_announce(struct db *db, const char *word);
/* Waits at most that long for such words. An empty one says that some may have been missed. */
struct texts db_hear(struct db *db, struct arena *arena, int64_t wait);

/* Gives the time by the store's clock. A writer's transactions run one at a time; a reader's see one state.
 */
int64_t db_begin(struct db *db);
/* Once true, a writer's changes are on disk. Otherwise they are undone. */
bool db_commit(struct db *db, struct error *error);

enum db_health {
    DB_SOUND,
    DB_UNAVAILABLE, /* the disk or the server: the same work may succeed later */
    DB_FAULTY,      /* the work itself */
};

/* Of the present transaction, or else the last. */
enum db_health db_health(const struct db *db);
/* Fails the transaction, for stored data that makes no sense. */
PRINTF_LIKE(2) void db_fault(struct db *db, const char *format, ...);

struct rows db_query(struct db *db, struct arena *arena, const char *name, struct values values);
/* The first row; without one, a row that is not found and whose columns are all NULL. */
struct row db_first(struct db *db, struct arena *arena, const char *name, struct values values);
/* The first column of the first row, or 0. */
int64_t db_number(struct db *db, const char *name, struct values values);
/* Gives the id of the row that was added, or 0. Outside SQLite the statement must return it. */
int64_t db_insert(struct db *db, const char *name, struct values values);
/* Gives the number of rows changed. */
int64_t db_change(struct db *db, const char *name, struct values values);
