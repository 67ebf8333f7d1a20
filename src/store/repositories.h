/* What the store knows of each repository that has been served. */
#pragma once

#include "routing/repository.h"
#include "store/db.h"

struct row;
NAMED_ARRAY(repositories, struct repository);

/* For this layer: from the columns that store/sql/repositories.sql selects. */
struct repository repositories_read(struct arena *arena, const struct row *row);

/* One that is not stored has only what it was asked for by. */
struct repository repositories_by_id(struct db *db, struct arena *arena, int64_t id);
struct repository repositories_by_name(struct db *db, struct arena *arena, const char *name);
/* Those that have earlier names. */
struct repositories repositories_renamed(struct db *db, struct arena *arena);
/* Those in whose threads something has yet to be written. */
struct repositories repositories_with_writes(struct db *db, struct arena *arena);

void repositories_save(struct db *db, const struct repository *repository, bool has_new_name);
void repositories_drop_writes(struct db *db, int64_t id, const char *cause);
