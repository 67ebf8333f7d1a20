/* The PostgreSQL driver. It connects again by itself, at the start of a transaction. */
#include <libpq-fe.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "store/driver.h"

enum {
    OID_INT8 = 20,
    OID_INT2 = 21,
    OID_INT4 = 23,
    OID_TEXT = 25,
    OID_NUMERIC = 1700,
};
/* Counted in statements. */
enum {
    SHORTEST_PLAN_LIFE = 250,
    LONGEST_PLAN_LIFE = 50000,
};
/* A server that is frozen, or cut off, closes no connection. */
#define PATIENCE (20 * SECOND)

struct connection {
    PGconn *handle; /* NULL while there is none */
    const char *url;
    int64_t serial;                 /* of the handle: prepared statements end with it */
    int64_t statements, planned_at; /* run in all, and before the present plans were made */
};

struct prepared {
    int64_t serial;
    struct texts columns;
};

static void hang_up(struct db *db)
{
    struct connection *const connection = db->connection;
    PQfinish(connection->handle);
    connection->handle = NULL;
}

static PGconn *handle_of(const struct db *db)
{
    return ((const struct connection *)db->connection)->handle;
}

static void lose(struct db *db, const char *cause)
{
    db_fail(db, DB_UNAVAILABLE, "%.*s", (int)strcspn(cause, "\n"), cause);
    hang_up(db);
}

/* SQLSTATE's classes for bad data, a broken constraint, a bad statement and a limit of the program. */
static void judge(struct db *db, const PGresult *result)
{
    const char *const state = text_or(PQresultErrorField(result, PG_DIAG_SQLSTATE), "");
    const bool faulty = text_starts(state, "22") || text_starts(state, "23") || text_starts(state, "54") ||
                        (text_starts(state, "42") && !text_equal(state, "42501"));
    const char *const cause =
        text_or(PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY), PQresultErrorMessage(result));
    db_fail(db, faulty ? DB_FAULTY : DB_UNAVAILABLE, "%.*s", (int)strcspn(cause, "\n"), cause);
}

static void await_socket(struct db *db, short events, int64_t until)
{
    struct pollfd socket = {PQsocket(handle_of(db)), events, 0};
    const int64_t left = until - clock_steady();
    if (poll(&socket, 1, (int)MIN(MAX(left, 0), DAY)) == 0)
        lose(db, "the database does not answer");
    else if (!PQconsumeInput(handle_of(db)))
        lose(db, PQerrorMessage(handle_of(db)));
}

/* The last result of what was sent, for the caller to clear; NULL after a failure. */
static PGresult *collect(struct db *db, bool sent, int64_t patience)
{
    const int64_t until = clock_steady() + patience;
    if (!sent)
        lose(db, PQerrorMessage(handle_of(db)));
    while (handle_of(db) && PQflush(handle_of(db)) == 1)
        await_socket(db, POLLIN | POLLOUT, until);
    PGresult *last = NULL;
    while (handle_of(db)) {
        if (PQisBusy(handle_of(db))) {
            await_socket(db, POLLIN, until);
            continue;
        }
        PGresult *const result = PQgetResult(handle_of(db));
        if (!result)
            break;
        if (PQresultStatus(result) == PGRES_FATAL_ERROR)
            judge(db, result);
        PQclear(last);
        last = result;
        if (PQresultStatus(result) == PGRES_COPY_IN)
            break;
    }
    if (db->health == DB_SOUND)
        return last;
    PQclear(last);
    /* A server that has become a standby, say, is better left for the one that the URL now leads to. */
    if (db->health == DB_UNAVAILABLE)
        hang_up(db);
    return NULL;
}

static bool is_connected(struct db *db)
{
    if (!handle_of(db))
        db_fail(db, DB_UNAVAILABLE, "the connection to the database is lost");
    return db->health == DB_SOUND;
}

static PGresult *run_plain(struct db *db, const char *sql, int64_t patience)
{
    return is_connected(db) ? collect(db, PQsendQuery(handle_of(db), sql), patience) : NULL;
}

/* For several statements under one name, which cannot be prepared. */
static PGresult *run_named(struct db *db, const char *name)
{
    return run_plain(db, ((const struct statement *)map_get(&db->statements, name))->sql, PATIENCE);
}

static void ignore_notice(UNUSED void *context, UNUSED const char *message)
{
}

static void dial(struct db *db)
{
    static const char *const keys[] = {"connect_timeout", "application_name", "keepalives_idle",
                                       "dbname",          "client_encoding",  NULL};
    struct connection *const connection = db->connection;
    /* What stands before the URL is a default, and what follows it is not. */
    const char *const values[] = {"5", "rj-router", "30", connection->url, "UTF8", NULL};
    PQconninfoOption *const options = PQconninfoParse(connection->url, NULL);
    PQconninfoFree(options);
    /* libpq's own words would repeat the URL, password and all. */
    if (!options) {
        db_fail(db, DB_UNAVAILABLE,
                "libpq cannot read the URL: look for an unknown parameter, an unclosed [, or a character in "
                "the password that needs percent-encoding");
        return;
    }
    connection->handle = memory_checked(PQconnectdbParams(keys, values, true));
    connection->serial++;
    if (PQstatus(connection->handle) != CONNECTION_OK || PQsetnonblocking(connection->handle, true) != 0) {
        lose(db, PQerrorMessage(connection->handle));
        return;
    }
    PQsetNoticeProcessor(connection->handle, ignore_notice, NULL);
    PQclear(run_named(db, db->role == DB_LISTENER ? "listen" : "configure_session"));
}

static void connect_to(struct db *db, const char *url)
{
    struct connection *const connection = db->connection = ARENA_NEW(db->arena, struct connection);
    connection->url = text_copy(db->arena, url);
    dial(db);
    if (!db_number(db, "count_schemas", NO_VALUES))
        db_fault(db,
                 "the schema that search_path names is missing, or closed to this user; CREATE SCHEMA first");
}

static void adopt(struct db *db)
{
    const char *const encoding = PQparameterStatus(handle_of(db), "server_encoding");
    if (!text_equal(encoding, "UTF8") && !text_equal(encoding, "SQL_ASCII"))
        db_fault(db, "its encoding is %s, which cannot hold all posts; create it with UTF8", encoding);
}

static void copy(struct db *db, UNUSED const char *path)
{
    db_fault(db, "it is in PostgreSQL; use pg_dump");
}

/* The schema is written for SQLite. These are all that differ. */
static void script(struct db *db, const char *sql)
{
    static const char *const dialect[][2] = {
        {"INTEGER PRIMARY KEY", "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY"},
        {" TEXT", " TEXT COLLATE \"C\""},
        {" WITHOUT ROWID", ""},
    };
    SCOPED_ARENA(arena);
    for (size_t i = 0; i < COUNT_OF(dialect); i++) {
        const struct texts pieces = texts_split(arena, sql, dialect[i][0]);
        sql = texts_join(arena, &pieces, dialect[i][1]);
    }
    PQclear(run_plain(db, sql, DAY));
}

/* A plan that suits a small table may read all of it, and a burst can fill it before autovacuum looks. */
static void renew_plans(struct db *db)
{
    struct connection *const connection = db->connection;
    const int64_t life = MIN(MAX(connection->planned_at / 2, SHORTEST_PLAN_LIFE), LONGEST_PLAN_LIFE);
    if (connection->statements - connection->planned_at < life)
        return;
    connection->planned_at = connection->statements;
    PQclear(run_named(db, "forget_plans"));
}

static int64_t begin(struct db *db)
{
    const char *const name = db->role == DB_WRITER ? "begin_writing" : "begin_reading";
    /* Only using an idle connection shows that it has been closed. */
    PGresult *result = handle_of(db) ? run_named(db, name) : NULL;
    if (!handle_of(db)) {
        db->health = DB_SOUND;
        dial(db);
        result = run_named(db, name);
    }
    const int64_t now = result ? strtoll(PQgetvalue(result, 0, 0), NULL, 10) : clock_now();
    PQclear(result);
    renew_plans(db);
    return now;
}

static void rollback(struct db *db)
{
    if (handle_of(db))
        PQclear(collect(db, PQsendQuery(handle_of(db), "ROLLBACK"), PATIENCE));
}

/* A parameter's type is that of its first value: PostgreSQL would guess 32 bits for some. */
static void prepare(struct db *db, struct statement *statement, struct values values, struct arena *scratch)
{
    Oid *const types = arena_alloc(scratch, values.count * sizeof *types);
    for (size_t i = 0; i < values.count; i++)
        types[i] = values.items[i].is_number ? OID_INT8 : OID_TEXT;
    PQclear(collect(db,
                    PQsendPrepare(handle_of(db), statement->name, statement->sql, (int)values.count, types),
                    PATIENCE));
    if (db->health == DB_SOUND)
        ((struct prepared *)statement->prepared)->serial =
            ((const struct connection *)db->connection)->serial;
}

static struct value read_cell(struct arena *arena, const PGresult *result, int row, int column)
{
    const Oid type = PQftype(result, column);
    const char *const text = PQgetisnull(result, row, column) ? NULL : PQgetvalue(result, row, column);
    if (text && (type == OID_INT8 || type == OID_INT4 || type == OID_INT2 || type == OID_NUMERIC))
        return value_of_number(strtoll(text, NULL, 10));
    return value_of_text(text_copy(arena, text));
}

static void read_rows(struct db *db, struct prepared *prepared, const PGresult *result, struct arena *arena,
                      struct rows *rows)
{
    for (int i = (int)prepared->columns.count; i < PQnfields(result); i++)
        texts_add(db->arena, &prepared->columns, text_copy(db->arena, PQfname(result, i)));
    for (int row = 0; row < PQntuples(result); row++) {
        struct value *const cells = arena_alloc(arena, prepared->columns.count * sizeof *cells);
        for (int i = 0; i < PQnfields(result); i++)
            cells[i] = read_cell(arena, result, row, i);
        *ARRAY_ADD(arena, rows) = (struct row){true, &prepared->columns, cells};
    }
}

static void run(struct db *db, struct statement *statement, struct values values, struct arena *arena,
                struct rows *rows)
{
    SCOPED_ARENA(scratch);
    if (!statement->prepared)
        statement->prepared = ARENA_NEW(db->arena, struct prepared);
    struct prepared *const prepared = statement->prepared;
    if (is_connected(db) && prepared->serial != ((const struct connection *)db->connection)->serial)
        prepare(db, statement, values, scratch);
    if (db->health != DB_SOUND)
        return;
    ((struct connection *)db->connection)->statements++;
    const char **const texts = arena_alloc(scratch, values.count * sizeof *texts);
    for (size_t i = 0; i < values.count; i++)
        texts[i] =
            values.items[i].is_number ? text_number(scratch, values.items[i].number) : values.items[i].text;
    PGresult *const result = collect(
        db, PQsendQueryPrepared(handle_of(db), statement->name, (int)values.count, texts, NULL, NULL, 0),
        PATIENCE);
    if (result && arena)
        read_rows(db, prepared, result, arena, rows);
    if (result && !text_starts(PQcmdStatus(result), "SELECT"))
        rows->changed = strtoll(PQcmdTuples(result), NULL, 10);
    PQclear(result);
}

static void load(struct db *db, const char *sql, const char *data, size_t length)
{
    PQclear(run_plain(db, sql, PATIENCE));
    if (db->health != DB_SOUND)
        return;
    const bool sent =
        PQputCopyData(handle_of(db), data, (int)length) == 1 && PQputCopyEnd(handle_of(db), NULL) == 1;
    PQclear(collect(db, sent, PATIENCE));
}

static struct texts hear(struct db *db, struct arena *arena, int64_t wait)
{
    struct texts heard = {0};
    if (!handle_of(db)) {
        dial(db);
        if (handle_of(db))
            texts_add(arena, &heard, "");
    }
    struct pollfd socket = {handle_of(db) ? PQsocket(handle_of(db)) : -1, POLLIN, 0};
    if (poll(&socket, 1, heard.count ? 0 : (int)wait) > 0 && !PQconsumeInput(handle_of(db)))
        hang_up(db);
    for (PGnotify *notice; handle_of(db) && (notice = PQnotifies(handle_of(db))); PQfreemem(notice))
        texts_include(arena, &heard, text_copy(arena, notice->extra));
    return heard;
}

const struct driver postgres_driver = {
    .name = "postgres",
    .connect = connect_to,
    .adopt = adopt,
    .disconnect = hang_up,
    .copy = copy,
    .begin = begin,
    .rollback = rollback,
    .script = script,
    .run = run,
    .load = load,
    .hear = hear,
};
