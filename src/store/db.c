#include "store/db.h"

#include <stdio.h>
#include <stdlib.h>

#include "store/driver.h"
#include "store/schema.h"
#include "store/statements.h"

__attribute__((format(printf, 3, 0))) static void fail(struct db *db, enum db_health health,
                                                       const char *format, va_list arguments)
{
    if (db->health != DB_SOUND)
        return;
    SCOPED_ARENA(arena);
    struct buffer message = {.arena = arena};
    buffer_format_list(&message, format, arguments);
    db->health = health;
    error_set(&db->failure, "%s", buffer_text(&message));
}

void db_fail(struct db *db, enum db_health health, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(db, health, format, arguments);
    va_end(arguments);
}

void db_fault(struct db *db, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail(db, DB_FAULTY, format, arguments);
    va_end(arguments);
}

enum db_health db_health(const struct db *db)
{
    return db->health;
}

bool db_place_is_shared(const char *place)
{
    return text_starts(place, "postgres://") || text_starts(place, "postgresql://");
}

const char *db_place_name(const char *place)
{
    return db_place_is_shared(place) ? "in PostgreSQL" : place;
}

static const struct driver *driver_for(const char *place)
{
    if (!db_place_is_shared(place))
        return &sqlite_driver;
#ifdef HAVE_POSTGRES
    return &postgres_driver;
#else
    return NULL;
#endif
}

struct db *db_open(const char *place, enum db_role role, struct error *error)
{
    if (!driver_for(place)) {
        error_set(error, "this rj-router was built without PostgreSQL");
        return NULL;
    }
    struct arena *const arena = arena_new();
    struct db *const db = ARENA_NEW(arena, struct db);
    *db = (struct db){.arena = arena, .driver = driver_for(place), .role = role};
    const struct statements *const statements = statements_for(arena, db->driver->name);
    ARRAY_EACH (statement, statements)
        map_put(arena, &db->statements, statement->name, statement);

    db->driver->connect(db, place);
    if (db->health == DB_SOUND && role != DB_LISTENER)
        schema_ensure(db);
    if (db->health == DB_SOUND)
        return db;
    error_set(error, "cannot open the store %s: %s", db_place_name(place), db->failure.message);
    db_close(db);
    return NULL;
}

void db_close(struct db *db)
{
    if (!db)
        return;
    db->driver->disconnect(db);
    arena_free(db->arena);
}

bool db_copy(struct db *db, const char *path, struct error *error)
{
    db->health = DB_SOUND;
    db->driver->copy(db, path);
    return db->health == DB_SOUND || FAIL(error, "%s", db->failure.message);
}

bool db_is_shared(const struct db *db)
{
    return db->driver->hear != NULL;
}

void db_announce(struct db *db, const char *word)
{
    if (db_is_shared(db))
        db_change(db, "announce", VALUES(word));
}

struct texts db_hear(struct db *db, struct arena *arena, int64_t wait)
{
    db->health = DB_SOUND;
    return db->driver->hear(db, arena, wait);
}

int64_t db_begin(struct db *db)
{
    db->health = DB_SOUND;
    return db->driver->begin(db);
}

bool db_commit(struct db *db, struct error *error)
{
    db_change(db, "commit", NO_VALUES);
    if (db->health == DB_SOUND)
        return true;
    db->driver->rollback(db);
    *error = db->failure;
    return false;
}

struct rows db_query(struct db *db, struct arena *arena, const char *name, struct values values)
{
    struct statement *const statement = map_get(&db->statements, name);
    if (!statement) {
        fprintf(stderr, "rj-router: no statement is called %s\n", name);
        abort();
    }
    struct rows rows = {0};
    if (db->health == DB_SOUND)
        db->driver->run(db, statement, values, arena, &rows);
    return db->health == DB_SOUND ? rows : (struct rows){0};
}

struct row db_first(struct db *db, struct arena *arena, const char *name, struct values values)
{
    const struct rows rows = db_query(db, arena, name, values);
    return rows.count ? rows.items[0] : (struct row){0};
}

int64_t db_number(struct db *db, const char *name, struct values values)
{
    SCOPED_ARENA(arena);
    const struct row row = db_first(db, arena, name, values);
    return row.found ? row.cells[0].number : 0;
}

int64_t db_insert(struct db *db, const char *name, struct values values)
{
    SCOPED_ARENA(arena);
    const struct rows rows = db_query(db, arena, name, values);
    return rows.count ? rows.items->cells->number : rows.changed ? rows.last_id : 0;
}

int64_t db_change(struct db *db, const char *name, struct values values)
{
    return db_query(db, NULL, name, values).changed;
}
