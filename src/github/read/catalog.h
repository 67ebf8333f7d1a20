/*
 * The node ids of one repository, its labels and its categories, cached. Names ignore letter case. What the
 * getters give is valid until the loop runs again.
 */
#pragma once

#include "github/client/client.h"

enum catalog_section {
    CATALOG_LABELS,
    CATALOG_CATEGORIES,
};

struct catalog;

/*
 * Lives as long as the client. With an id and no node id, it is refused if the name has passed to another
 * repository. Reading categories takes the permission for Discussions.
 */
struct catalog *catalog_of(struct github *github, const struct github_place *place, bool with_categories);

/* Whether this name needs no lookup: the cache has its id, or a recent lookup did not find it. */
bool catalog_covers(const struct catalog *catalog, enum catalog_section section, const char *name);
/*
 * Looks everything up, or joins the lookup under way. The categories may be loaded even if it fails.
 * The arena is the caller's.
 */
void catalog_refresh(struct arena *arena, struct catalog *catalog, const struct github_place *place,
                     verdict_callback *callback, void *context);
/* After a refresh: remembers for a minute which of these labels were not there. */
void catalog_note_absences(struct catalog *catalog, const struct texts *labels);
/* An id proved stale, so the next use needs a refresh. */
void catalog_doubt(struct catalog *catalog);

/* The repository as it was last looked up, without an installation. */
struct github_place catalog_repository(const struct catalog *catalog);
/* As catalog.graphql selects them; NULL if they need a refresh. */
json_object *catalog_categories(const struct catalog *catalog);
/* NULL for an unknown name. A category is also found by its slug. */
const char *catalog_id(const struct catalog *catalog, enum catalog_section section, const char *name);

void catalog_add_label(struct catalog *catalog, const char *name, const char *id);
/* GitHub says that the label exists. False if it said so before, and a lookup since then did not list it. */
bool catalog_note_taken(struct catalog *catalog, const char *name);
