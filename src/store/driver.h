/* What a database engine supplies. For the store layer only. */
#pragma once

#include "base/map.h"
#include "store/db.h"

struct statement {
    const char *name, *sql;
    void *prepared; /* the driver's */
};

/* The row lasts for the call. False stops the scan. */
typedef bool row_taker(void *context, const struct row *row);

/* Each function reports a failure by db_fail. */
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
    /* arena is NULL if no rows are wanted. */
    void (*run)(struct db *db, struct statement *statement, struct values values, struct arena *arena,
                struct rows *rows);
    /* SQLite only: a query whose rows may not fit in memory. */
    void (*scan)(struct db *db, const char *sql, row_taker *take, void *context);
    /* PostgreSQL only: a COPY FROM STDIN, and its data. */
    void (*load)(struct db *db, const char *sql, const char *data, size_t length);
    /* NULL in an engine that is not shared. */
    struct texts (*hear)(struct db *db, struct arena *arena, int64_t wait);
};

struct db {
    struct arena *arena;
    const struct driver *driver;
    enum db_role role;
    void *connection; /* the driver's */
    struct map statements;
    enum db_health health;
    struct error failure;
};

extern const struct driver sqlite_driver, postgres_driver;

/* The first failure of a transaction is the one that is kept. */
PRINTF_LIKE(3) void db_fail(struct db *db, enum db_health health, const char *format, ...);
