#include "github/read/catalog.h"

#include "base/clock.h"
#include "github/client/state.h"

/* A renamed label keeps its id, so no error would ever tell that the cache is wrong about it. */
#define MAX_AGE (15 * MINUTE)
#define NOTE_LASTS MINUTE

static const char catalog_query[] = {
#include "github/read/catalog.graphql.inc"
};

struct entry {
    const char *name, *id;
};

/* A name that a lookup lacked. */
struct note {
    enum catalog_section section;
    const char *name;
    int64_t time;
    int64_t taken_before; /* for a name that GitHub says is taken, the serial of the next lookup */
};

/* One lookup's result. */
struct listing {
    struct arena *arena;
    int64_t generation, time, serial;
    const char *repository_id;
    json_object *categories;
    struct section {
        ARRAY(struct entry) entries;
        bool believed;
    } sections[2];
    ARRAY(struct note) notes;
};

struct catalog {
    struct github *github;
    struct github_place place;
    struct listing current, next;
    int64_t lookups;
    const char *cursor;
    struct waiters waiters;
};

static void release(void *object)
{
    const struct catalog *const catalog = object;
    arena_free(catalog->current.arena);
}

struct catalog *catalog_of(struct github *github, const char *repository)
{
    SCOPED_ARENA(arena);
    const char *const key = text_lower(arena, text_or(repository, ""));
    struct catalog *catalog = map_get(&github->catalogs, key);
    if (!catalog) {
        catalog = ARENA_NEW(github->arena, struct catalog);
        catalog->github = github;
        catalog->place.repository = text_copy(github->arena, key);
        catalog->current.arena = arena_new();
        map_put(github->arena, &github->catalogs, catalog->place.repository, catalog);
        arena_defer(github->arena, release, catalog);
    }
    return catalog;
}

const char *catalog_repository_id(const struct catalog *catalog)
{
    return catalog->current.repository_id;
}

const char *catalog_id(const struct catalog *catalog, enum catalog_section section, const char *name)
{
    ARRAY_EACH (entry, &catalog->current.sections[section].entries)
        if (text_equal_nocase(entry->name, name))
            return entry->id;
    return NULL;
}

static bool is_recent(const struct note *note)
{
    return clock_now() - note->time < NOTE_LASTS;
}

static struct note *find_note(const struct catalog *catalog, enum catalog_section section, const char *name)
{
    ARRAY_EACH (note, &catalog->current.notes)
        if (note->section == section && text_equal_nocase(note->name, name) && is_recent(note))
            return note;
    return NULL;
}

static struct note *make_note(struct catalog *catalog, enum catalog_section section, const char *name)
{
    struct listing *const listing = &catalog->current;
    struct note *note = find_note(catalog, section, name);
    if (!note) {
        note = ARRAY_ADD(listing->arena, &listing->notes);
        *note = (struct note){.section = section, .name = text_copy(listing->arena, name)};
    }
    note->time = clock_now();
    return note;
}

static bool is_fresh(const struct catalog *catalog, enum catalog_section section)
{
    const struct listing *const listing = &catalog->current;
    return listing->sections[section].believed &&
           listing->generation == catalog->github->channel.generation &&
           clock_now() - listing->time < MAX_AGE;
}

json_object *catalog_categories(const struct catalog *catalog)
{
    return is_fresh(catalog, CATALOG_CATEGORIES) ? catalog->current.categories : NULL;
}

bool catalog_covers(const struct catalog *catalog, enum catalog_section section, const char *name)
{
    return is_fresh(catalog, section) &&
           (catalog_id(catalog, section, name) || find_note(catalog, section, name));
}

void catalog_note_absence(struct catalog *catalog, enum catalog_section section, const char *name)
{
    /* A missing category parks the move, and a retry must see the one that was then created. */
    if (section == CATALOG_LABELS && !catalog_id(catalog, section, name))
        make_note(catalog, section, name);
}

void catalog_doubt(struct catalog *catalog)
{
    catalog->current.sections[CATALOG_LABELS].believed = false;
    catalog->current.sections[CATALOG_CATEGORIES].believed = false;
}

bool catalog_note_taken(struct catalog *catalog, const char *name)
{
    /* Whoever won the race was one of our own writes. */
    if (catalog_id(catalog, CATALOG_LABELS, name))
        return true;
    catalog_doubt(catalog);
    struct note *const note = make_note(catalog, CATALOG_LABELS, name);
    if (!note->taken_before)
        note->taken_before = catalog->lookups + 1;
    return catalog->current.serial < note->taken_before;
}

static void add_entry(struct listing *listing, enum catalog_section section, const char *name, const char *id)
{
    if (name && id)
        *ARRAY_ADD(listing->arena, &listing->sections[section].entries) =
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

static void read_page(struct listing *listing, json_object *repository)
{
    json_object *const categories = json_at(repository, "discussionCategories.nodes");
    if (categories && !listing->repository_id) {
        listing->repository_id = text_copy(listing->arena, json_string_at(repository, "id"));
        listing->categories = json_own(listing->arena, json_object_get(categories));
        /* Names come first, since one category's name can be another's slug. */
        add_nodes(listing, CATALOG_CATEGORIES, categories, "name");
        add_nodes(listing, CATALOG_CATEGORIES, categories, "slug");
        listing->sections[CATALOG_CATEGORIES].believed = true;
    }
    add_nodes(listing, CATALOG_LABELS, json_at(repository, "labels.nodes"), "name");
}

static void adopt_next(struct catalog *catalog)
{
    struct listing *const next = &catalog->next;
    ARRAY_EACH (note, &catalog->current.notes) {
        if (is_recent(note) && catalog->current.generation == next->generation) {
            struct note *const kept = ARRAY_ADD(next->arena, &next->notes);
            *kept = *note;
            kept->name = text_copy(next->arena, note->name);
        }
    }
    arena_free(catalog->current.arena);
    catalog->current = *next;
}

static void end_lookup(struct catalog *catalog, struct github_verdict verdict)
{
    catalog->next.sections[CATALOG_LABELS].believed = verdict.kind == GITHUB_DONE;
    if (catalog->next.repository_id)
        adopt_next(catalog);
    else
        arena_free(catalog->next.arena);
    catalog->next = (struct listing){0};
    waiters_wake(&catalog->waiters, verdict);
}

static void ask_page(struct catalog *catalog, const char *cursor);

static void on_page(const struct github_reply *reply, void *context)
{
    static const struct github_verdict incomplete = {GITHUB_RETRY, "GitHub's list of labels is incomplete",
                                                     0};
    struct catalog *const catalog = context;
    json_object *const repository = json_at(reply->json, "data.repository");
    json_object *const page = json_at(repository, "labels.pageInfo");
    const char *const cursor = json_string_at(page, "endCursor");
    const bool more = json_true_at(page, "hasNextPage");
    read_page(&catalog->next, repository);

    const bool done = reply->verdict.kind == GITHUB_DONE;
    const bool stuck = more && (!cursor || text_equal(cursor, catalog->cursor));
    if (done && (!page || !catalog->next.repository_id || stuck))
        end_lookup(catalog, incomplete);
    else if (done && more)
        ask_page(catalog, cursor);
    else
        end_lookup(catalog, reply->verdict);
}

static void ask_page(struct catalog *catalog, const char *cursor)
{
    SCOPED_ARENA(arena);
    json_object *const variables = github_variables(arena, catalog->place.repository);
    json_put_string(variables, "after", cursor);
    catalog->cursor = text_copy(catalog->next.arena, cursor);
    github_graphql(catalog->github, &catalog->place, catalog_query, variables, on_page, catalog);
}

void catalog_refresh(struct arena *arena, struct catalog *catalog, int64_t installation,
                     verdict_callback *callback, void *context)
{
    if (!waiters_join(arena, &catalog->waiters, callback, context))
        return;
    catalog->place.installation = installation;
    catalog->next = (struct listing){.arena = arena_new(),
                                     .generation = catalog->github->channel.generation,
                                     .time = clock_now(),
                                     .serial = ++catalog->lookups};
    ask_page(catalog, NULL);
}
