/*
 * One connection to the store, for one thread at a time. The other headers of this folder say what can be
 * asked of it. After a failure the rest of a transaction does nothing and finds nothing, so callers check
 * once, at db_commit. On PostgreSQL a change is sent without waiting, so its failure may show only at a later
 * read.
 */
#pragma once

#include "base/error.h"
#include "base/texts.h"

struct db;

enum db_role {
    DB_WRITER, /* creates or migrates the store, and keeps other routers out of a SQLite file */
    DB_READER,
    DB_COPIER,      /* a reader for db_copy alone, which takes an older format too */
    DB_SOLE_READER, /* of a SQLite file, which it keeps routers out of */
    DB_LISTENER,    /* of a shared store, for db_listen alone */
    DB_SCRATCH,     /* a writer of a new, private store that is gone when it is closed; its place is "" */
};

/* A place is a SQLite file's path or a PostgreSQL URL. Several routers may share the latter. */
bool db_place_is_shared(const char *place);
/* In words, without any password. */
const char *db_place_name(const char *place);

struct db *db_open(const char *place, enum db_role role, struct error *error);
/* Takes NULL. */
void db_close(struct db *db);
/* Fills an empty file with one state of the store. Outside any transaction. */
bool db_copy(struct db *db, const char *path, struct error *error);

/* Rewrites a SQLite store's files, so that no removed text is left in free space or the log. Outside any
 * transaction. */
bool db_scrub(struct db *db, struct error *error);

bool db_is_shared(const struct db *db);
/* Has the word heard by every listener of a shared store, if the transaction is committed. */
void db_announce(struct db *db, const char *word);
/* Waits at most that long for such words. An empty one says that some may have been missed. */
struct texts db_listen(struct db *db, struct arena *arena, int64_t wait);

/*
 * Gives the time by the store's clock, which dates all changes in the transaction. A writer's transactions
 * run one at a time; a reader's see one state.
 */
int64_t db_begin(struct db *db);
/* For a simulation. */
void db_set_time(struct db *db, int64_t now);
/* Waits for all that was sent. */
void db_wait(struct db *db);
/* Once true, a writer's changes are on disk. Otherwise they are undone. */
bool db_commit(struct db *db, struct error *error);
/* All changes between the two are undone. */
void db_begin_preview(struct db *db);
void db_end_preview(struct db *db);

/*
 * Makes one round trip of the reads of a whole batch:
 *
 *     for (int passes = 1; db_prefetch(db, &passes);)
 *         (load each item, and ignore what comes back)
 *     (load each item, and change it)
 *     db_end_prefetch(db);
 *
 * In a pass, a read is only sent, and finds nothing. The next pass, and the real work, get its answer at
 * once, unless its thread or finding has been changed since. SQLite needs no pass.
 */
bool db_prefetch(struct db *db, int *passes);
void db_end_prefetch(struct db *db);
/* Whether the thread has been changed since it was prefetched. */
bool db_is_outdated(const struct db *db, int64_t thread_key);

enum db_health {
    DB_SOUND,
    DB_UNAVAILABLE, /* the disk or the server: the same work may succeed later */
    DB_FAULTY,      /* the work itself */
};

/* Of the present transaction, or else the last. */
enum db_health db_health(const struct db *db);
/* The first failure of a transaction is the one that is kept. */
PRINTF_LIKE(3) void db_fail(struct db *db, enum db_health health, const char *format, ...);
