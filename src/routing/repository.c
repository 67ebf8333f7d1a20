#include "routing/repository.h"

#include <fnmatch.h>
#include <string.h>

#include "post/search.h"

bool repository_learn(struct arena *arena, struct repository *repository, const struct event *event,
                      int64_t at)
{
    const struct repository before = *repository;
    if (!repository->is_stored) {
        repository->name = event->repository;
        repository->named_at = at;
    } else if (!text_equal(repository->name, event->repository)) {
        /* A late delivery still bears an earlier name, and all else of that time. */
        if (at < repository->named_at ||
            (at == repository->named_at && texts_has(&repository->former, event->repository)))
            return false;
        repository->former = texts_without(arena, &before.former, &(struct texts){&repository->name, 1, 0});
        texts_add(arena, &repository->former, repository->name);
        repository->name = event->repository;
        repository->named_at = at;
        repository->former =
            texts_without(arena, &repository->former, &(struct texts){&repository->name, 1, 0});
        if (!text_equal(repository_owner(arena, before.name), repository_owner(arena, repository->name)))
            repository->installation = 0;
    }
    repository->id = event->repository_id;
    repository->node_id = text_or(repository->node_id, event->repository_node);
    repository->installation = event->installation ? event->installation : repository->installation;
    /* A late delivery must not make it public again. */
    if (!repository->is_stored || !event->is_public || at > repository->hidden_at)
        repository->is_public = event->is_public;
    if (!repository->is_public && (before.is_public || !repository->is_stored))
        repository->hidden_at = at;
    return !repository->is_stored || repository->name != before.name ||
           repository->node_id != before.node_id || repository->installation != before.installation ||
           repository->is_public != before.is_public;
}

const char *repository_owner(struct arena *arena, const char *name)
{
    return text_lower(arena, text_slice(arena, name, strcspn(name, "/")));
}

struct texts repository_names(struct arena *arena, const struct repository *repository)
{
    struct texts names = {0};
    texts_add(arena, &names, repository->name);
    ARRAY_EACH (name, &repository->former)
        if (text_equal(repository_owner(arena, *name), repository_owner(arena, repository->name)))
            texts_add(arena, &names, *name);
    return names;
}

bool repository_is_among(const struct repository *repository, const struct texts *patterns)
{
    ARRAY_EACH (pattern, patterns)
        if (wildcard_fits(*pattern, repository->name))
            return true;
    if (!repository->former.count)
        return false;
    SCOPED_ARENA(arena);
    const struct texts names = repository_names(arena, repository);
    return texts_without(arena, &names, patterns).count < names.count;
}

const char *repository_url(struct arena *arena, const struct repository *repository, const char *url)
{
    static struct fixed_pattern name = {.source = "[^/]+/[^/]+(?=/[a-z]+/\\d+(?:#.*)?\\z)"};
    struct search found = {.text = url};
    if (!url || !repository->name || strstr(url, text_format(arena, "/%s/", repository->name)) ||
        !search_next(&found, &name))
        return url;
    return text_format(arena, "%.*s%s%s", (int)(found.start[0] - url), url, repository->name, found.end[0]);
}

bool wildcard_fits(const char *wildcard, const char *text)
{
    return text && fnmatch(wildcard, text, FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}
