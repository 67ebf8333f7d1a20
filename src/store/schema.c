#include "store/schema.h"

#include <inttypes.h>

#include "store/driver.h"

static const char version_1[] = {
#include "store/migrations/1.sql.inc"
};

/* Each leads from the version that is its index to the next. One that has been released never changes. */
static const char *const migrations[] = {version_1};
#define LATEST ((int64_t)COUNT_OF(migrations))

static int64_t read_version(struct db *db)
{
    SCOPED_ARENA(arena);
    const struct row tables = db_first(db, arena, "count_tables", NO_VALUES);
    if (row_number(&tables, "total") && !row_number(&tables, "ours"))
        db_fault(db, "it holds another program's tables");
    const int64_t version = row_number(&tables, "ours") ? db_number(db, "format_version", NO_VALUES) : 0;
    if (row_number(&tables, "ours") && version < 1)
        db_fault(db, "its format version is missing or damaged. Restore a backup");
    if (version > LATEST)
        db_fault(db,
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
    for (int64_t version = found; version < LATEST && db->health == DB_SOUND; version++)
        db->driver->script(db, migrations[version]);
    db_change(db, "set_format_version", VALUES(LATEST, now));
    db_commit(db, &error);
}

void schema_ensure(struct db *db)
{
    const int64_t version = read_version(db);
    if (db->role != DB_WRITER && version < LATEST)
        db_fault(db, "it is empty or in an older format; \"rj-router serve\" brings it up to date");
    if (db->role == DB_WRITER && db->health == DB_SOUND)
        db->driver->adopt(db);
    if (version < LATEST && db->health == DB_SOUND)
        migrate(db);
}
