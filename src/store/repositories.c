#include "store/repositories.h"

#include "store/db/query.h"

struct repository repositories_read(struct arena *arena, const struct row *row)
{
    const char *const former = row_text(row, "former");
    return (struct repository){
        .id = row_number(row, "repository_id"),
        .name = row_text(row, "name"),
        .former = text_empty(former) ? (struct texts){0} : texts_split(arena, former, " "),
        .named_at = row_number(row, "named_at"),
        .node_id = row_text(row, "repository_node"),
        .installation = row_number(row, "installation"),
        .is_public = row_number(row, "is_public"),
        .hidden_at = row_number(row, "hidden_at"),
        .is_stored = former != NULL,
    };
}

static struct repositories read_all(struct db *db, struct arena *arena, const char *statement,
                                    struct values values)
{
    const struct rows rows = db_query(db, arena, statement, values);
    struct repositories all = {0};
    ARRAY_EACH (row, &rows)
        *ARRAY_ADD(arena, &all) = repositories_read(arena, row);
    return all;
}

struct repository repositories_by_id(struct db *db, struct arena *arena, int64_t id)
{
    const struct repositories found = read_all(db, arena, "repository_by_id", VALUES(id));
    return found.count ? found.items[0] : (struct repository){.id = id};
}

struct repository repositories_by_name(struct db *db, struct arena *arena, const char *name)
{
    const struct repositories found = read_all(db, arena, "repository_by_name", VALUES(name));
    return found.count ? found.items[0] : (struct repository){.name = name};
}

struct repositories repositories_renamed(struct db *db, struct arena *arena)
{
    return read_all(db, arena, "renamed_repositories", NO_VALUES);
}

struct repositories repositories_with_writes(struct db *db, struct arena *arena)
{
    return read_all(db, arena, "repositories_with_writes", NO_VALUES);
}

void repositories_save(struct db *db, const struct repository *repository, bool has_new_name)
{
    SCOPED_ARENA(arena);
    db_change(db, "save_repository",
              VALUES(repository->id, repository->name, texts_join(arena, &repository->former, " "),
                     repository->named_at, repository->node_id, repository->installation,
                     repository->is_public, repository->hidden_at));
    if (has_new_name)
        db_change(db, "rename_threads", VALUES(repository->id, repository->name));
    /* Any thread that was read ahead may be one of its. */
    db_end_prefetch(db);
}

void repositories_drop_writes(struct db *db, int64_t id, const char *cause)
{
    db_change(db, "drop_writes_to_repository", VALUES(id, cause, db->now));
}
