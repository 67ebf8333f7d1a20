/*
 * The PostgreSQL driver. Statements go out in libpq's pipeline mode, and their answers are read only when one
 * is needed. It connects again by itself, at the start of a transaction.
 */
#include <libpq-fe.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "store/db/query.h"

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

/* libpq sends whole blocks of 8 KiB as they fill. */
enum {
    UNSYNCED_BYTES = 7000,
    BYTES_PER_STATEMENT = 100,
    BYTES_PER_VALUE = 4,
};

struct prepared {
    int64_t serial;
    struct texts columns;
};

/* A request that has been sent. Without any of these, only its failure matters. */
struct awaited {
    struct prepared *preparing;
    int64_t *changed;
    PGresult **kept;
    bool is_sync;
};

struct connection {
    PGconn *handle; /* NULL while there is none */
    const char *url;
    int64_t serial;                 /* of the handle: prepared statements end with it */
    int64_t statements, planned_at; /* run in all, and before the present plans were made */
    ARRAY(struct awaited) awaited;
    size_t unsynced; /* bytes */
};

static void hang_up(struct db *db)
{
    struct connection *const connection = db->connection;
    PQfinish(connection->handle);
    connection->handle = NULL;
    connection->awaited.count = connection->unsynced = 0;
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

static void flush(struct db *db, bool sent, int64_t until)
{
    if (!sent)
        lose(db, PQerrorMessage(handle_of(db)));
    while (handle_of(db) && PQflush(handle_of(db)) == 1)
        await_socket(db, POLLIN | POLLOUT, until);
}

/* For the caller to clear. NULL at the end of a request's results, or if the connection is lost. */
static PGresult *next_result(struct db *db, int64_t until)
{
    while (handle_of(db) && PQisBusy(handle_of(db)))
        await_socket(db, POLLIN, until);
    PGresult *const result = handle_of(db) ? PQgetResult(handle_of(db)) : NULL;
    if (result && PQresultStatus(result) == PGRES_FATAL_ERROR)
        judge(db, result);
    return result;
}

static void expect(struct db *db, bool sent, struct awaited awaited)
{
    *ARRAY_ADD(db->arena, &((struct connection *)db->connection)->awaited) = awaited;
    if (!sent)
        lose(db, PQerrorMessage(handle_of(db)));
}

/* The limit on an idle transaction runs only after a sync. Without one, a frozen router keeps the lock. */
static void send_sync(struct db *db)
{
    struct connection *const connection = db->connection;
    if (connection->handle && connection->unsynced)
        expect(db, PQpipelineSync(connection->handle), (struct awaited){.is_sync = true});
    connection->unsynced = 0;
}

static void take_result(struct db *db, const struct awaited *awaited, PGresult *result)
{
    const bool succeeded =
        PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK;
    if (awaited->preparing && !succeeded)
        awaited->preparing->serial = 0;
    if (awaited->changed && db->health == DB_SOUND)
        *awaited->changed = strtoll(PQcmdTuples(result), NULL, 10);
    if (awaited->kept && succeeded)
        *awaited->kept = result;
    else
        PQclear(result);
}

static void wait_for_all(struct db *db)
{
    struct connection *const connection = db->connection;
    send_sync(db);
    flush(db, true, clock_steady() + PATIENCE);
    for (size_t i = 0; i < connection->awaited.count; i++) {
        const struct awaited awaited = connection->awaited.items[i];
        const int64_t until = clock_steady() + PATIENCE;
        take_result(db, &awaited, next_result(db, until));
        if (!awaited.is_sync)
            PQclear(next_result(db, until));
    }
    connection->awaited.count = 0;
    /* A server that has become a standby, say, is better left for the one that the URL now leads to. */
    if (db->health == DB_UNAVAILABLE)
        hang_up(db);
}

static bool is_connected(struct db *db)
{
    if (!handle_of(db))
        db_fail(db, DB_UNAVAILABLE, "the connection to the database is lost");
    return db->health == DB_SOUND;
}

/* A parameter's type is that of its first value: PostgreSQL would guess 32 bits for some. */
static void prepare(struct db *db, struct statement *statement, struct values values)
{
    SCOPED_ARENA(scratch);
    struct connection *const connection = db->connection;
    if (!statement->prepared)
        statement->prepared = ARENA_NEW(db->arena, struct prepared);
    struct prepared *const prepared = statement->prepared;
    if (!is_connected(db) || prepared->serial == connection->serial)
        return;
    Oid *const types = arena_alloc(scratch, values.count * sizeof *types);
    for (size_t i = 0; i < values.count; i++)
        types[i] = values.items[i].is_number ? OID_INT8 : OID_TEXT;
    prepared->serial = connection->serial;
    connection->unsynced += strlen(statement->sql);
    expect(db, PQsendPrepare(connection->handle, statement->name, statement->sql, (int)values.count, types),
           (struct awaited){.preparing = prepared});
}

static struct texts texts_of_values(struct arena *arena, struct values values)
{
    struct texts texts = {0};
    ARRAY_EACH (value, &values)
        texts_add(arena, &texts, value->is_number ? text_number(arena, value->number) : value->text);
    return texts;
}

static void send_statement(struct db *db, struct statement *statement, struct values values,
                           struct awaited awaited)
{
    SCOPED_ARENA(scratch);
    struct connection *const connection = db->connection;
    const struct texts texts = texts_of_values(scratch, values);
    size_t bytes = BYTES_PER_STATEMENT;
    ARRAY_EACH (text, &texts)
        bytes += BYTES_PER_VALUE + strlen(text_or(*text, ""));
    prepare(db, statement, values);
    if (connection->unsynced + bytes > UNSYNCED_BYTES)
        send_sync(db);
    if (!is_connected(db))
        return;
    connection->statements++;
    connection->unsynced += bytes;
    expect(db,
           PQsendQueryPrepared(connection->handle, statement->name, (int)texts.count, texts.items, NULL, NULL,
                               0),
           awaited);
    if (connection->unsynced > UNSYNCED_BYTES)
        send_sync(db);
}

/* Several statements in one text, and COPY, are not allowed in a pipeline. data is for a COPY, or NULL. */
static void run_unpiped(struct db *db, const char *sql, const char *data, size_t length)
{
    wait_for_all(db);
    if (!handle_of(db) || !PQexitPipelineMode(handle_of(db))) {
        is_connected(db);
        return;
    }
    const int64_t until = clock_steady() + (data ? PATIENCE : DAY);
    flush(db, PQsendQuery(handle_of(db), sql), until);
    for (PGresult *result; (result = next_result(db, until)); PQclear(result))
        if (PQresultStatus(result) == PGRES_COPY_IN)
            flush(db,
                  PQputCopyData(handle_of(db), data, (int)length) == 1 &&
                      PQputCopyEnd(handle_of(db), NULL) == 1,
                  until);
    if (handle_of(db))
        PQenterPipelineMode(handle_of(db));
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
    if (PQstatus(connection->handle) != CONNECTION_OK || PQsetnonblocking(connection->handle, true) != 0 ||
        !PQenterPipelineMode(connection->handle)) {
        lose(db, PQerrorMessage(connection->handle));
        return;
    }
    PQsetNoticeProcessor(connection->handle, ignore_notice, NULL);
    db_count_changes(db, db->role == DB_LISTENER ? "listen" : "configure_session", NO_VALUES);
}

static void connect_to(struct db *db, const char *url)
{
    struct connection *const connection = db->connection = ARENA_NEW(db->arena, struct connection);
    connection->url = text_copy(db->arena, url);
    dial(db);
    if (!db_number(db, "count_schemas", NO_VALUES))
        db_fail(db, DB_FAULTY,
                "the schema that search_path names is missing, or closed to this user; CREATE SCHEMA first");
}

static void adopt(struct db *db)
{
    const char *const encoding = PQparameterStatus(handle_of(db), "server_encoding");
    if (!text_equal(encoding, "UTF8") && !text_equal(encoding, "SQL_ASCII"))
        db_fail(db, DB_FAULTY, "its encoding is %s, which cannot hold all posts; create it with UTF8",
                encoding);
}

static void copy(struct db *db, UNUSED const char *path)
{
    db_fail(db, DB_FAULTY, "it is in PostgreSQL; use pg_dump");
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
    if (db->health == DB_SOUND)
        run_unpiped(db, sql, NULL, 0);
}

/* A plan that suits a small table may read all of it, and a burst can fill it before autovacuum looks. */
static void renew_plans(struct db *db)
{
    struct connection *const connection = db->connection;
    const int64_t life = MIN(MAX(connection->planned_at / 2, SHORTEST_PLAN_LIFE), LONGEST_PLAN_LIFE);
    if (connection->statements - connection->planned_at < life)
        return;
    connection->planned_at = connection->statements;
    db_change(db, "forget_plans", NO_VALUES);
}

static int64_t try_to_begin(struct db *db)
{
    db_change(db, db->role == DB_WRITER ? "begin_writing" : "begin_reading", NO_VALUES);
    if (db->role == DB_WRITER)
        db_change(db, "lock_store", NO_VALUES);
    return db_number(db, "clock", NO_VALUES);
}

static int64_t begin(struct db *db)
{
    /* Only using an idle connection shows that it has been closed. */
    int64_t now = handle_of(db) ? try_to_begin(db) : 0;
    if (!handle_of(db)) {
        db->health = DB_SOUND;
        dial(db);
        now = try_to_begin(db);
    }
    renew_plans(db);
    return now ? now : clock_now();
}

static void rollback(struct db *db)
{
    if (handle_of(db))
        run_unpiped(db, "ROLLBACK", NULL, 0);
}

static struct value read_cell(struct arena *arena, const PGresult *result, int row, int column)
{
    const Oid type = PQftype(result, column);
    const char *const text = PQgetisnull(result, row, column) ? NULL : PQgetvalue(result, row, column);
    if (text && (type == OID_INT8 || type == OID_INT4 || type == OID_INT2 || type == OID_NUMERIC))
        return value_of_number(strtoll(text, NULL, 10));
    return value_of_text(text_copy(arena, text));
}

static struct rows read_rows(struct db *db, struct prepared *prepared, const PGresult *result,
                             struct arena *arena)
{
    struct rows rows = {0};
    for (int i = result ? (int)prepared->columns.count : 0; i < PQnfields(result); i++)
        texts_add(db->arena, &prepared->columns, text_copy(db->arena, PQfname(result, i)));
    for (int row = 0; row < PQntuples(result); row++) {
        struct value *const cells = arena_alloc(arena, prepared->columns.count * sizeof *cells);
        for (int i = 0; i < PQnfields(result); i++)
            cells[i] = read_cell(arena, result, row, i);
        *ARRAY_ADD(arena, &rows) = (struct row){true, &prepared->columns, cells};
    }
    return rows;
}

static void clear_result(void *kept)
{
    PQclear(*(PGresult **)kept);
}

/* Where the prefetch keeps the answer; NULL if it has none to give. In a pass, this sends the query. */
static PGresult **prefetched(struct db *db, struct statement *statement, struct values values)
{
    struct arena *const arena = db->prefetch.arena;
    const struct texts texts = texts_of_values(arena, values);
    struct buffer key = {.arena = arena};
    buffer_add(&key, statement->name);
    ARRAY_EACH (text, &texts) {
        if (*text && map_get(&db->prefetch.stale, *text))
            return NULL;
        buffer_format(&key, " %zu:%s", *text ? strlen(*text) + 1 : 0, text_or(*text, ""));
    }
    PGresult **kept = map_get(&db->prefetch.answers, buffer_text(&key));
    if (!kept && db->prefetch.in_pass) {
        kept = ARENA_NEW(arena, PGresult *);
        arena_defer(arena, clear_result, (void *)kept);
        map_put(arena, &db->prefetch.answers, buffer_text(&key), (void *)kept);
        send_statement(db, statement, values, (struct awaited){.kept = kept});
    }
    return kept;
}

static struct rows query(struct db *db, struct statement *statement, struct values values,
                         struct arena *arena)
{
    PGresult **const kept = db->prefetch.arena ? prefetched(db, statement, values) : NULL;
    PGresult *fresh = NULL;
    if (!kept) {
        send_statement(db, statement, values, (struct awaited){.kept = &fresh});
        wait_for_all(db);
    }
    const struct rows rows = read_rows(db, statement->prepared, kept ? *kept : fresh, arena);
    PQclear(fresh);
    return rows;
}

static void change(struct db *db, struct statement *statement, struct values values, int64_t *changed)
{
    send_statement(db, statement, values, (struct awaited){.changed = changed});
}

static struct texts listen_for(struct db *db, struct arena *arena, int64_t wait)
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
    .query = query,
    .change = change,
    .wait = wait_for_all,
    .load = run_unpiped,
    .listen = listen_for,
};
