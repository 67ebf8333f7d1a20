#include "github/read/catalog.h"

#include <inttypes.h>

#include "base/clock.h"
#include "github/client/pager.h"
#include "github/client/state.h"

/* The cache expires, since a renamed category keeps its id and so causes no error that would refresh it. */
#define MAX_AGE (15 * MINUTE)
#define ABSENCE_LASTS MINUTE

static const char query_by_name[] =
    "query Catalog($owner: String!, $name: String!, $count: Int!, $cursor: String, $categories: Boolean!) {"
    " viewer { login } repository(owner: $owner, name: $name) { ...catalog } }";
static const char query_by_node[] =
    "query Catalog($id: ID!, $count: Int!, $cursor: String, $categories: Boolean!) {"
    " viewer { login } repository: node(id: $id) { ...catalog } }";
static const char fragment[] = {
#include "github/read/catalog.graphql.inc"
};

struct entry {
    const char *name, *id;
};

/* A label that a lookup did not find. */
struct absence {
    const char *name;
    int64_t time;
    int64_t taken_before; /* if GitHub says that the name is taken: the first lookup that should list it */
};

/* One lookup's result. */
struct listing {
    struct arena *arena;
    int64_t generation, time, serial;
    struct github_place repository; /* its node_id is NULL until a page has been read */
    bool is_of_another;             /* than the repository whose id was asked for */
    json_object *categories;
    ARRAY(struct entry) entries[2]; /* by section */
    bool is_valid[2];
    ARRAY(struct absence) absences;
};

struct catalog {
    struct github *github;
    bool has_categories;
    struct listing current, next;
    int64_t lookups;
    struct pager pager;
    struct waiters waiters;
};

static void release(void *object)
{
    const struct catalog *const catalog = object;
    arena_free(catalog->current.arena);
}

struct catalog *catalog_of(struct github *github, const struct github_place *place, bool with_categories)
{
    SCOPED_ARENA(arena);
    const char *const key = place->node_id
                                ? text_format(arena, "%d %s", with_categories, place->node_id)
                                : text_format(arena, "%d %s %" PRId64, with_categories,
                                              text_lower(arena, text_or(place->repository, "")), place->id);
    struct catalog *catalog = map_get(&github->catalogs, key);
    if (!catalog) {
        catalog = ARENA_NEW(github->arena, struct catalog);
        catalog->github = github;
        catalog->has_categories = with_categories;
        catalog->current.arena = arena_new();
        map_put(github->arena, &github->catalogs, text_copy(github->arena, key), catalog);
        arena_defer(github->arena, release, catalog);
    }
    return catalog;
}

struct github_place catalog_repository(const struct catalog *catalog)
{
    return catalog->current.repository;
}

const char *catalog_id(const struct catalog *catalog, enum catalog_section section, const char *name)
{
    ARRAY_EACH (entry, &catalog->current.entries[section])
        if (text_equal_nocase(entry->name, name))
            return entry->id;
    return NULL;
}

static bool is_recent(const struct absence *absence)
{
    return clock_steady() - absence->time < ABSENCE_LASTS;
}

static struct absence *find_absence(const struct catalog *catalog, const char *name)
{
    ARRAY_EACH (absence, &catalog->current.absences)
        if (text_equal_nocase(absence->name, name) && is_recent(absence))
            return absence;
    return NULL;
}

static struct absence *record_absence(struct catalog *catalog, const char *name)
{
    struct listing *const listing = &catalog->current;
    struct absence *absence = find_absence(catalog, name);
    if (!absence) {
        absence = ARRAY_ADD(listing->arena, &listing->absences);
        absence->name = text_copy(listing->arena, name);
    }
    absence->time = clock_steady();
    return absence;
}

static bool is_fresh(const struct catalog *catalog, enum catalog_section section)
{
    const struct listing *const listing = &catalog->current;
    return listing->is_valid[section] && listing->generation == catalog->github->channel.generation &&
           clock_steady() - listing->time < MAX_AGE;
}

json_object *catalog_categories(const struct catalog *catalog)
{
    return is_fresh(catalog, CATALOG_CATEGORIES) ? catalog->current.categories : NULL;
}

bool catalog_covers(const struct catalog *catalog, enum catalog_section section, const char *name)
{
    return is_fresh(catalog, section) &&
           (catalog_id(catalog, section, name) || (section == CATALOG_LABELS && find_absence(catalog, name)));
}

/* Not for categories: a missing one parks the move, and a retry must see the one that was then created. */
void catalog_note_absences(struct catalog *catalog, const struct texts *labels)
{
    ARRAY_EACH (name, labels)
        if (!catalog_id(catalog, CATALOG_LABELS, *name))
            record_absence(catalog, *name);
}

void catalog_doubt(struct catalog *catalog)
{
    catalog->current.is_valid[CATALOG_LABELS] = false;
    catalog->current.is_valid[CATALOG_CATEGORIES] = false;
}

bool catalog_note_taken(struct catalog *catalog, const char *name)
{
    /* Another write of ours has created it meanwhile. */
    if (catalog_id(catalog, CATALOG_LABELS, name))
        return true;
    catalog_doubt(catalog);
    struct absence *const absence = record_absence(catalog, name);
    if (!absence->taken_before)
        absence->taken_before = catalog->lookups + 1;
    return catalog->current.serial < absence->taken_before;
}

static void add_entry(struct listing *listing, enum catalog_section section, const char *name, const char *id)
{
    if (name && id)
        *ARRAY_ADD(listing->arena, &listing->entries[section]) =
            (struct entry){text_copy(listing->arena, name), text_copy(listing->arena, id)};
}

void catalog_add_label(struct catalog *catalog, const char *name, const char *id)
{
    add_entry(&catalog->current, CATALOG_LABELS, name, id);
    /* A lookup under way may have read the labels before this one was made. */
    if (catalog->next.arena)
        add_entry(&catalog->next, CATALOG_LABELS, name, id);
}

static void add_nodes(struct listing *listing, enum catalog_section section, json_object *nodes,
                      const char *key)
{
    JSON_EACH (node, nodes)
        add_entry(listing, section, json_string_at(node.value, key), json_string_at(node.value, "id"));
}

static enum page_result read_page(json_object *data, json_object *labels, void *context)
{
    struct catalog *const catalog = context;
    struct listing *const listing = &catalog->next;
    json_object *const categories = json_at(data, "repository.discussionCategories.nodes");
    const int64_t id = json_number_at(data, "repository.databaseId"), wanted = catalog->pager.place.id;
    listing->is_of_another = id && wanted && id != wanted && !catalog->pager.place.node_id;
    if (listing->is_of_another)
        return PAGE_ENOUGH;
    if ((catalog->has_categories ? categories : labels) && !listing->repository.node_id) {
        listing->repository = (struct github_place){
            0, text_copy(listing->arena, json_string_at(data, "repository.nameWithOwner")), id,
            .node_id = text_copy(listing->arena, json_string_at(data, "repository.id"))};
        listing->categories = json_own(listing->arena, json_object_get(categories));
        /* Names come first, since one category's name can be another's slug. */
        add_nodes(listing, CATALOG_CATEGORIES, categories, "name");
        add_nodes(listing, CATALOG_CATEGORIES, categories, "slug");
        listing->is_valid[CATALOG_CATEGORIES] = true;
    }
    add_nodes(listing, CATALOG_LABELS, json_at(labels, "nodes"), "name");
    return listing->repository.node_id ? PAGE_WANTS_MORE : PAGE_INCOMPLETE;
}

static void end_lookup(struct github_verdict verdict, void *context)
{
    struct catalog *const catalog = context;
    struct listing *const next = &catalog->next;
    SCOPED_ARENA(arena);
    if (next->is_of_another)
        verdict = (struct github_verdict){GITHUB_REFUSED,
                                          text_format(arena, "the name %s has passed to another repository",
                                                      catalog->pager.place.repository),
                                          0};
    next->is_valid[CATALOG_LABELS] = verdict.kind == GITHUB_DONE;
    ARRAY_EACH (absence, &catalog->current.absences)
        if (is_recent(absence) && catalog->current.generation == next->generation)
            *ARRAY_ADD(next->arena, &next->absences) =
                (struct absence){text_copy(next->arena, absence->name), absence->time, absence->taken_before};
    arena_free(next->repository.node_id ? catalog->current.arena : next->arena);
    if (next->repository.node_id)
        catalog->current = *next;
    catalog->next = (struct listing){0};
    waiters_wake(&catalog->waiters, verdict);
}

void catalog_refresh(struct arena *arena, struct catalog *catalog, const struct github_place *place,
                     verdict_callback *callback, void *context)
{
    if (!waiters_join(arena, &catalog->waiters, callback, context))
        return;
    catalog->next = (struct listing){.arena = arena_new(),
                                     .generation = catalog->github->channel.generation,
                                     .time = clock_steady(),
                                     .serial = ++catalog->lookups};
    struct arena *const own = catalog->next.arena;
    json_object *const variables =
        place->node_id ? json_new_object(own) : github_variables(own, place->repository);
    json_put_string(variables, "id", place->node_id);
    json_put_bool(variables, "categories", catalog->has_categories);
    catalog->pager = (struct pager){
        .arena = own,
        .github = catalog->github,
        .place = {place->installation, text_copy(own, place->repository), place->id,
                  text_copy(own, place->node_id),
                  catalog->has_categories ? "to read Discussions and Issues" : "to read Issues"},
        .query = text_format(own, "%s\n%s", place->node_id ? query_by_node : query_by_name, fragment),
        .variables = variables,
        .connection = "repository.labels",
        .incomplete = "GitHub's list of labels is incomplete",
        .page_size = 100,
        .reads_partial = true,
        .read = read_page,
        .reader = catalog,
        .done = end_lookup,
        .context = catalog,
    };
    pager_start(&catalog->pager);
}
