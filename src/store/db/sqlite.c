/* The SQLite driver. */
#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "store/db/query.h"

enum {
    BUSY_MILLISECONDS = 5000
};

struct connection {
    sqlite3 *handle;
    int lock; /* a writer's or sole reader's descriptor of the file, else -1 */
};

struct prepared {
    sqlite3_stmt *handle;
    struct texts columns;
    /* The index of each value, in the order in which $1, $2 and so on first stand in the statement. */
    ARRAY(size_t) parameters;
};

static sqlite3 *handle_of(const struct db *db)
{
    return ((const struct connection *)db->connection)->handle;
}

static bool check(struct db *db, int result)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return true;
    const bool faulty = result == SQLITE_ERROR || result == SQLITE_CONSTRAINT || result == SQLITE_TOOBIG ||
                        result == SQLITE_MISMATCH;
    const int cause =
        result == SQLITE_IOERR || result == SQLITE_CANTOPEN ? sqlite3_system_errno(handle_of(db)) : 0;
    db_fail(db, faulty ? DB_FAULTY : DB_UNAVAILABLE, "%s%s%s", sqlite3_errmsg(handle_of(db)),
            cause ? ": " : "", cause ? strerror(cause) : "");
    return false;
}

static void script(struct db *db, const char *sql)
{
    check(db, sqlite3_exec(handle_of(db), sql, NULL, NULL, NULL));
}

/* SQLite gives its other files the mode of this one. */
static bool lock_file(struct db *db, struct connection *connection, const char *path)
{
    const int access = db->role == DB_WRITER ? O_RDWR | O_CREAT : O_RDONLY | O_NONBLOCK;
    connection->lock = open(path, access | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (connection->lock >= 0 && flock(connection->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    db_fail(db, DB_UNAVAILABLE, "%s",
            errno == EWOULDBLOCK ? "another rj-router is using it" : strerror(errno));
    return false;
}

/* Without a folder, SQLite would give names like ":memory:" a meaning of its own. */
static const char *file_name(const struct db *db, const char *path)
{
    return *path == '/' ? path : text_format(db->arena, "./%s", path);
}

static void connect_to(struct db *db, const char *path)
{
    struct connection *const connection = db->connection = ARENA_NEW(db->arena, struct connection);
    connection->lock = -1;
    /* SQLite would take a file of one byte for an empty one, and write over it. */
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size == 1) {
        db_fail(db, DB_UNAVAILABLE, "%s", sqlite3_errstr(SQLITE_NOTADB));
        return;
    }
    if ((db->role == DB_WRITER || db->role == DB_SOLE_READER) && !lock_file(db, connection, path))
        return;
    const char *const file = db->role == DB_SCRATCH ? "" : file_name(db, path);
    if (!check(db,
               sqlite3_open_v2(file, &connection->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)))
        return;
    sqlite3_db_config(connection->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    /* Else a value that might suit a partial index has its statement compiled again at each use. */
    sqlite3_db_config(connection->handle, SQLITE_DBCONFIG_ENABLE_QPSG, 1, NULL);
    sqlite3_busy_timeout(connection->handle, BUSY_MILLISECONDS);
    script(db, db->role == DB_WRITER    ? "PRAGMA temp_store = MEMORY"
               : db->role == DB_SCRATCH ? "PRAGMA journal_mode = OFF; PRAGMA cache_size = -16384"
                                        : "PRAGMA query_only = ON");
}

/* A file that was restored from a copy may have come with a wider mode. */
static void keep_private(const struct db *db)
{
    static const char *const endings[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        chmod(text_format(db->arena, "%s%s", sqlite3_db_filename(handle_of(db), "main"), endings[i]),
              S_IRUSR | S_IWUSR);
}

static void adopt(struct db *db)
{
    keep_private(db);
    sqlite3_db_config(handle_of(db), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    /* A page of the usual 4 KiB holds only one event of the usual size. */
    script(db, "PRAGMA page_size = 8192; PRAGMA cache_size = -2048");
    script(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864");
}

static void disconnect(struct db *db)
{
    const struct connection *const connection = db->connection;
    for (sqlite3_stmt *statement;
         connection->handle && (statement = sqlite3_next_stmt(connection->handle, NULL));)
        sqlite3_finalize(statement);
    sqlite3_close(connection->handle);
    /* Last, because closing any descriptor of the file drops SQLite's own locks on it. */
    if (connection->lock >= 0)
        close(connection->lock);
}

static void copy(struct db *db, const char *path)
{
    /* SQLite counts this as a write, though the store is only read. */
    script(db, "PRAGMA query_only = OFF");
    db_change(db, "copy_store", VALUES(file_name(db, path)));
    script(db, "PRAGMA query_only = ON");
}

static void scrub(struct db *db)
{
    /* The copy that VACUUM works on is as large as the store. */
    script(db, "PRAGMA temp_store = FILE; VACUUM");
    script(db, "PRAGMA temp_store = MEMORY");
    check(db, sqlite3_wal_checkpoint_v2(handle_of(db), NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL));
}

static int64_t begin(struct db *db)
{
    db_change(db, db->role == DB_WRITER ? "begin_writing" : "begin_reading", NO_VALUES);
    return clock_now();
}

static void rollback(struct db *db)
{
    if (!sqlite3_get_autocommit(handle_of(db)))
        sqlite3_exec(handle_of(db), "ROLLBACK", NULL, NULL, NULL);
}

static struct prepared *prepare(struct db *db, const char *sql)
{
    sqlite3_stmt *handle;
    if (!check(db, sqlite3_prepare_v3(handle_of(db), sql, -1, SQLITE_PREPARE_PERSISTENT, &handle, NULL)))
        return NULL;
    struct prepared *const prepared = ARENA_NEW(db->arena, struct prepared);
    prepared->handle = handle;
    for (int i = 0; i < sqlite3_column_count(handle); i++)
        texts_add(db->arena, &prepared->columns, text_copy(db->arena, sqlite3_column_name(handle, i)));
    for (int i = 1; i <= sqlite3_bind_parameter_count(handle); i++)
        *ARRAY_ADD(db->arena, &prepared->parameters) =
            strtoul(sqlite3_bind_parameter_name(handle, i) + 1, NULL, 10) - 1;
    return prepared;
}

static bool bind(struct db *db, const struct prepared *prepared, struct values values)
{
    int position = 0;
    ARRAY_EACH (index, &prepared->parameters) {
        if (*index >= values.count)
            abort();
        const struct value *const value = &values.items[*index];
        position++;
        if (!check(db, value->is_number
                           ? sqlite3_bind_int64(prepared->handle, position, value->number)
                           : sqlite3_bind_text(prepared->handle, position, value->text, -1, SQLITE_STATIC)))
            return false;
    }
    return true;
}

static struct row read_row(struct arena *arena, const struct prepared *prepared)
{
    struct value *const cells = arena_alloc(arena, prepared->columns.count * sizeof *cells);
    for (int i = 0; i < (int)prepared->columns.count; i++) {
        sqlite3_value *const value = sqlite3_column_value(prepared->handle, i);
        const int type = sqlite3_value_type(value);
        if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
            cells[i] = value_of_number(sqlite3_value_int64(value));
        else if (type != SQLITE_NULL)
            cells[i].text = text_copy(arena, (const char *)sqlite3_value_text(value));
    }
    return (struct row){true, &prepared->columns, cells};
}

static struct rows query(struct db *db, struct statement *statement, struct values values,
                         struct arena *arena)
{
    struct rows rows = {0};
    if (!statement->prepared)
        statement->prepared = prepare(db, statement->sql);
    const struct prepared *const prepared = statement->prepared;
    if (!prepared || !bind(db, prepared, values))
        return rows;
    int result;
    while ((result = sqlite3_step(prepared->handle)) == SQLITE_ROW)
        if (arena)
            *ARRAY_ADD(arena, &rows) = read_row(arena, prepared);
    check(db, result);
    sqlite3_reset(prepared->handle);
    return rows;
}

static void change(struct db *db, struct statement *statement, struct values values, int64_t *changed)
{
    query(db, statement, values, NULL);
    if (changed && db->health == DB_SOUND)
        *changed = sqlite3_stmt_readonly(((struct prepared *)statement->prepared)->handle)
                       ? 0
                       : sqlite3_changes64(handle_of(db));
}

static void scan(struct db *db, const char *sql, row_taker *take, void *context)
{
    const struct prepared *const prepared = prepare(db, sql);
    if (!prepared)
        return;
    int result;
    while ((result = sqlite3_step(prepared->handle)) == SQLITE_ROW) {
        SCOPED_ARENA(arena);
        const struct row row = read_row(arena, prepared);
        if (!take(context, &row))
            break;
    }
    check(db, result);
    sqlite3_reset(prepared->handle);
}

const struct driver sqlite_driver = {
    .name = "sqlite",
    .connect = connect_to,
    .adopt = adopt,
    .disconnect = disconnect,
    .copy = copy,
    .begin = begin,
    .rollback = rollback,
    .script = script,
    .query = query,
    .change = change,
    .scrub = scrub,
    .scan = scan,
};
