/* Opens a store, and brings it to the present format. */
#include <inttypes.h>

#include "base/clock.h"
#include "store/db/query.h"
#include "store/db/statements.h"
#include "store/migrations/2.h"

static const char version_1[] = {
#include "store/migrations/1.sql.inc"
};
static const char version_2[] = {
#include "store/migrations/2.sql.inc"
};

/* Each leads from the version that is its index to the next. One that has been released never changes. */
static const struct migration {
    const char *script;
    void (*convert)(struct db *db); /* what SQL can't do; or NULL */
} migrations[] = {{version_1, NULL}, {version_2, migration_2_convert}};
#define LATEST ((int64_t)COUNT_OF(migrations))
#define LONGEST_SILENCE MINUTE

static int64_t read_version(struct db *db)
{
    SCOPED_ARENA(arena);
    const struct row tables = db_first(db, arena, "count_tables", NO_VALUES);
    if (row_number(&tables, "total") && !row_number(&tables, "ours"))
        db_fail(db, DB_FAULTY, "it holds another program's tables");
    const int64_t version = row_number(&tables, "ours") ? db_number(db, "format_version", NO_VALUES) : 0;
    if (row_number(&tables, "ours") && version < 1)
        db_fail(db, DB_FAULTY, "its format version is missing or damaged. Restore a backup");
    if (version > LATEST)
        db_fail(db, DB_FAULTY,
                "a newer rj-router wrote it (format %" PRId64 "; this one reads up to %" PRId64
                "). Upgrade, or restore a backup",
                version, LATEST);
    return version;
}

static void migrate(struct db *db)
{
    struct error error;
    const int64_t now = db_begin(db);
    /* Another replica may have done it while this one waited. */
    const int64_t found = read_version(db);
    /* A router of the older version would go on writing what this one can't read. */
    if (found && found < LATEST && db_is_shared(db) &&
        db_number(db, "live_replicas", VALUES(now - LONGEST_SILENCE)))
        db_fail(db, DB_FAULTY,
                "its format must be upgraded, and an older rj-router is using it. "
                "Stop every replica, and wait a minute if one was killed");
    for (int64_t version = found; version < LATEST && db->health == DB_SOUND; version++) {
        db->driver->script(db, migrations[version].script);
        if (found && migrations[version].convert)
            migrations[version].convert(db);
    }
    db_change(db, "set_format_version", VALUES(LATEST, now));
    db_commit(db, &error);
}

/* Each role fails on a store that it cannot use, and leaves that as it is. */
static void ensure_format(struct db *db)
{
    const int64_t version = read_version(db);
    const bool writes = db->role == DB_WRITER || db->role == DB_SCRATCH;
    if (!writes && version < (db->role == DB_COPIER ? 1 : LATEST))
        db_fail(db, DB_FAULTY, "it is empty or in an older format; \"rj-router serve\" brings it up to date");
    if (db->role == DB_WRITER && db->health == DB_SOUND)
        db->driver->adopt(db);
    if (writes && version < LATEST && db->health == DB_SOUND)
        migrate(db);
}

bool db_place_is_shared(const char *place)
{
    return text_starts(place, "postgres://") || text_starts(place, "postgresql://");
}

const char *db_place_name(const char *place)
{
    return db_place_is_shared(place) ? "in PostgreSQL" : place;
}

struct db *db_open(const char *place, enum db_role role, struct error *error)
{
#ifdef HAVE_POSTGRES
    const struct driver *const driver = db_place_is_shared(place) ? &postgres_driver : &sqlite_driver;
#else
    const struct driver *const driver = &sqlite_driver;
    if (db_place_is_shared(place))
        return FAIL_NULL(error, "this rj-router was built without PostgreSQL");
#endif
    struct arena *const arena = arena_new();
    struct db *const db = ARENA_MAKE(arena, struct db, .arena = arena, .driver = driver, .role = role);
    statements_read(arena, driver->name, &db->statements);
    db->driver->connect(db, place);
    if (db->health == DB_SOUND && role != DB_LISTENER)
        ensure_format(db);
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

bool db_scrub(struct db *db, struct error *error)
{
    if (db->driver->scrub)
        db->driver->scrub(db);
    return db->health == DB_SOUND || FAIL(error, "%s", db->failure.message);
}
