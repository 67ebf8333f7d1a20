#include "store/db/schema.h"
#include "store/db/statements.h"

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
    db_end_prefetch(db);
    db->driver->disconnect(db);
    arena_free(db->arena);
}

bool db_copy(struct db *db, const char *path, struct error *error)
{
    db->health = DB_SOUND;
    db->driver->copy(db, path);
    return db->health == DB_SOUND || FAIL(error, "%s", db->failure.message);
}
