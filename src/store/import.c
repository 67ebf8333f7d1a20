#include "store/import.h"

#include <inttypes.h>
#include <string.h>

#include "store/db/query.h"

enum {
    BATCH_BYTES = 1024 * 1024
};

struct move {
    struct arena *arena;
    const struct import_request *request;
    struct db *source, *target;
    const struct row *table; /* of tables_to_import: the one that is being moved */
    struct buffer batch;
    int64_t rows_done, rows;
};

static bool is_sound(const struct move *move)
{
    return move->source->health == DB_SOUND && move->target->health == DB_SOUND;
}

/* Runs a statement that another has written. Gives the first number that it finds, or 0. */
static int64_t run_written(struct db *db, const struct row *writer, const char *column)
{
    SCOPED_ARENA(arena);
    struct statement statement = {"", row_text(writer, column), NULL};
    const struct rows rows =
        db->health == DB_SOUND ? db->driver->query(db, &statement, NO_VALUES, arena) : (struct rows){0};
    return rows.count ? rows.items[0].cells[0].number : 0;
}

/* In COPY's text format. */
static void add_text(struct buffer *batch, const char *text)
{
    static const char special[] = "\\\t\n\r", letters[] = "\\tnr";
    for (;; text++) {
        const size_t plain = strcspn(text, special);
        buffer_add_bytes(batch, text, plain);
        text += plain;
        if (!*text)
            return;
        buffer_add_bytes(batch, (const char[]){'\\', letters[strchr(special, *text) - special]}, 2);
    }
}

static void send_batch(struct move *move)
{
    if (!move->batch.length || !is_sound(move))
        return;
    move->target->driver->load(move->target, row_text(move->table, "loading"), buffer_text(&move->batch),
                               move->batch.length);
    move->batch.length = 0;
    if (is_sound(move))
        move->request->progress(move->request->context, move->rows_done, move->rows);
}

static bool take_row(void *context, const struct row *row)
{
    struct move *const move = context;
    for (size_t i = 0; i < row->columns->count; i++) {
        const struct value *const cell = &row->cells[i];
        if (cell->is_number)
            buffer_format(&move->batch, "%" PRId64, cell->number);
        else if (cell->text)
            add_text(&move->batch, cell->text);
        else
            buffer_add(&move->batch, "\\N");
        buffer_add(&move->batch, i + 1 < row->columns->count ? "\t" : "\n");
    }
    move->rows_done++;
    if (move->batch.length >= BATCH_BYTES)
        send_batch(move);
    return is_sound(move);
}

static void move_table(struct move *move, const struct row *table, int64_t rows)
{
    move->table = table;
    run_written(move->target, table, "clearing");
    move->source->driver->scan(move->source, row_text(table, "reading"), take_row, move);
    send_batch(move);
    const int64_t arrived = run_written(move->target, table, "counting");
    if (arrived != rows)
        db_fail(move->target, DB_FAULTY, "%" PRId64 " of %" PRId64 " rows arrived", arrived, rows);
}

static void require_vacancy(struct move *move, const struct rows *tables, int64_t now)
{
    if (db_number(move->target, "live_replicas", VALUES(now - move->request->lease)))
        db_fail(move->target, DB_FAULTY,
                "a router is using it; stop every replica, and wait for store.lease if one was killed");
    ARRAY_EACH (table, tables)
        if (!row_number(table, "is_seeded") && run_written(move->target, table, "counting"))
            db_fail(move->target, DB_FAULTY,
                    "it already holds data, in the table %s; use an empty database or schema",
                    row_text(table, "name"));
}

static void advance_identities(struct move *move)
{
    const struct rows identities = db_query(move->target, move->arena, "identities_to_advance", NO_VALUES);
    ARRAY_EACH (identity, &identities)
        run_written(move->target, identity, "advancing");
}

static bool move_all(struct move *move, struct import *result, struct error *error)
{
    db_begin(move->source);
    const struct rows tables = db_query(move->source, move->arena, "tables_to_import", NO_VALUES);
    ARRAY_EACH (table, &tables) {
        const int64_t rows = run_written(move->source, table, "counting");
        *ARRAY_ADD(move->arena, &result->tables) = (struct imported_table){row_text(table, "name"), rows};
        result->rows = move->rows += rows;
    }

    const int64_t now = db_begin(move->target);
    db_change(move->target, "allow_slow_import", NO_VALUES);
    require_vacancy(move, &tables, now);
    for (size_t i = 0; i < tables.count && is_sound(move); i++)
        move_table(move, &tables.items[i], result->tables.items[i].rows);
    const char *const where = move->table && !is_sound(move)
                                  ? text_format(move->arena, "the table %s: ", row_text(move->table, "name"))
                                  : "";

    struct error cause;
    /* The target's transaction is then undone when it is closed. */
    if (!db_commit(move->source, &cause))
        return FAIL(error, "cannot read %s: %s%s", move->request->file, where, cause.message);
    advance_identities(move);
    return db_commit(move->target, &cause) ||
           FAIL(error, "cannot import into PostgreSQL: %s%s", where, cause.message);
}

bool import_store(struct arena *arena, const struct import_request *request, struct import *result,
                  struct error *error)
{
    *result = (struct import){0};
    if (db_place_is_shared(request->file))
        return FAIL(error, "only a SQLite file can be imported; between databases, use pg_dump");
    struct move move = {.arena = arena, .request = request, .batch.arena = arena};
    const bool moved = (move.source = db_open(request->file, DB_SOLE_READER, error)) &&
                       (move.target = db_open(request->url, DB_WRITER, error)) &&
                       move_all(&move, result, error);
    db_close(move.target);
    db_close(move.source);
    return moved;
}
