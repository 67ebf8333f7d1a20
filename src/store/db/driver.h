/* What a database engine supplies. */
#pragma once

#include "base/map.h"
#include "store/db.h"
#include "store/db/rows.h"

struct statement {
    const char *name, *sql;
    void *prepared; /* the driver's */
};

/* The row lasts for the call. False stops the scan. */
typedef bool row_taker(void *context, const struct row *row);

/* Each function reports a failure by db_fail. Those that an engine has no use for are NULL. */
struct driver {
    const char *name; /* a statement called NAME.this takes the place of NAME */
    /* Changes nothing in an existing store. */
    void (*connect)(struct db *db, const char *place);
    /* Called for a writer, once the store is known to be ours to change. */
    void (*adopt)(struct db *db);
    void (*disconnect)(struct db *db);
    void (*copy)(struct db *db, const char *path);

    int64_t (*begin)(struct db *db);
    void (*rollback)(struct db *db);
    /* Several statements, in the schema's dialect. */
    void (*script)(struct db *db, const char *sql);
    struct rows (*query)(struct db *db, struct statement *statement, struct values values,
                         struct arena *arena);
    /* Sets *changed, unless that is NULL, by the end of the next wait. */
    void (*change)(struct db *db, struct statement *statement, struct values values, int64_t *changed);

    /* SQLite: see db_scrub. */
    void (*scrub)(struct db *db);
    /* SQLite: a query whose rows may not fit in memory. */
    void (*scan)(struct db *db, const char *sql, row_taker *take, void *context);
    /* PostgreSQL. load is a COPY FROM STDIN, with its data. */
    void (*wait)(struct db *db);
    void (*load)(struct db *db, const char *sql, const char *data, size_t length);
    struct texts (*listen)(struct db *db, struct arena *arena, int64_t wait);
};

struct db {
    struct arena *arena;
    const struct driver *driver;
    enum db_role role;
    void *connection; /* the driver's */
    struct map statements;
    enum db_health health;
    struct error failure;
    int64_t now;

    /* As of store_state. The one writer numbers events and rulings, so it need not wait for an id. */
    int64_t last_event, last_turn, migrated_at;

    struct {
        struct arena *arena; /* NULL unless there is a prefetch */
        bool in_pass;
        struct map answers; /* the driver's, by statement and values */
        struct map stale;   /* values that no remembered answer may have been asked with */
    } prefetch;
};

extern const struct driver sqlite_driver, postgres_driver;
