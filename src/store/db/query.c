#include "store/db/query.h"

#include <stdio.h>
#include <stdlib.h>

void db_fail(struct db *db, enum db_health health, const char *format, ...)
{
    if (db->health != DB_SOUND)
        return;
    SCOPED_ARENA(arena);
    db->health = health;
    error_set(&db->failure, "%s", TEXT_OF_ARGUMENTS(arena, format));
}

enum db_health db_health(const struct db *db)
{
    return db->health;
}

bool db_is_shared(const struct db *db)
{
    return db->driver->listen != NULL;
}

void db_announce(struct db *db, const char *word)
{
    if (db_is_shared(db))
        db_change(db, "announce", VALUES(word));
}

struct texts db_listen(struct db *db, struct arena *arena, int64_t wait)
{
    db->health = DB_SOUND;
    return db->driver->listen(db, arena, wait);
}

int64_t db_begin(struct db *db)
{
    db->health = DB_SOUND;
    return db->now = db->driver->begin(db);
}

void db_set_time(struct db *db, int64_t now)
{
    db->now = now;
}

void db_wait(struct db *db)
{
    if (db->driver->wait)
        db->driver->wait(db);
}

bool db_commit(struct db *db, struct error *error)
{
    db_change(db, "commit", NO_VALUES);
    db_wait(db);
    if (db->health == DB_SOUND)
        return true;
    db->driver->rollback(db);
    *error = db->failure;
    return false;
}

void db_begin_preview(struct db *db)
{
    db_change(db, "begin_preview", NO_VALUES);
}

void db_end_preview(struct db *db)
{
    db_change(db, "end_preview", NO_VALUES);
}

bool db_prefetch(struct db *db, int *passes)
{
    if (db->prefetch.in_pass)
        db_wait(db);
    db->prefetch.in_pass = db->driver->wait && (*passes)-- > 0;
    if (db->prefetch.in_pass && !db->prefetch.arena)
        db->prefetch.arena = arena_new();
    return db->prefetch.in_pass;
}

void db_end_prefetch(struct db *db)
{
    if (db->prefetch.arena)
        arena_free(db->prefetch.arena);
    db->prefetch = (__typeof__(db->prefetch)){0};
}

void db_outdate(struct db *db, struct value value)
{
    if (db->prefetch.arena && (value.is_number || value.text))
        map_add(db->prefetch.arena, &db->prefetch.stale,
                value.is_number ? text_number(db->prefetch.arena, value.number)
                                : text_copy(db->prefetch.arena, value.text));
}

bool db_is_outdated(const struct db *db, int64_t thread_key)
{
    return db->prefetch.arena && map_get(&db->prefetch.stale, text_number(db->prefetch.arena, thread_key));
}

static struct statement *statement_named(const struct db *db, const char *name)
{
    struct statement *const statement = map_get(&db->statements, name);
    if (!statement) {
        fprintf(stderr, "rj-router: no statement is called %s\n", name);
        abort();
    }
    return statement;
}

struct rows db_query(struct db *db, struct arena *arena, const char *name, struct values values)
{
    const struct rows rows = db->health == DB_SOUND
                                 ? db->driver->query(db, statement_named(db, name), values, arena)
                                 : (struct rows){0};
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

struct texts db_texts(struct db *db, struct arena *arena, const char *name, struct values values)
{
    const struct rows rows = db_query(db, arena, name, values);
    struct texts texts = {0};
    ARRAY_EACH (row, &rows)
        texts_add(arena, &texts, row->cells[0].text);
    return texts;
}

void db_change_counted(struct db *db, const char *name, struct values values, int64_t *changed)
{
    if (changed)
        *changed = 0;
    if (db->health == DB_SOUND)
        db->driver->change(db, statement_named(db, name), values, changed);
}

void db_change(struct db *db, const char *name, struct values values)
{
    db_change_counted(db, name, values, NULL);
}

int64_t db_count_changes(struct db *db, const char *name, struct values values)
{
    int64_t changed;
    db_change_counted(db, name, values, &changed);
    db_wait(db);
    return changed;
}
