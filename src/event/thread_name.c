#include "event/thread_name.h"

#include <string.h>

#include "event/kinds.h"

static size_t name_length(const char *text)
{
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");
}

bool thread_name_is_repository(const char *text)
{
    const char *const slash = text + name_length(text);
    return slash > text && *slash == '/' && slash[1] && !slash[1 + name_length(slash + 1)];
}

/* Gives the repository and the number, or nothing. */
static struct texts parts_of_url(struct arena *arena, const char *url)
{
    enum {
        OWNER = 3,
        REPOSITORY,
        SECTION,
        NUMBER
    };
    const struct texts path = texts_split(arena, text_slice(arena, url, strcspn(url, "?#")), "/");
    struct texts parts = {0};
    for (const struct thread_kind *kind = thread_kinds; kind->name && path.count > NUMBER; kind++) {
        if (!text_equal(path.items[SECTION], kind->url_section))
            continue;
        texts_add(arena, &parts, text_format(arena, "%s/%s", path.items[OWNER], path.items[REPOSITORY]));
        texts_add(arena, &parts, path.items[NUMBER]);
    }
    return parts;
}

bool thread_name_parse(struct arena *arena, const char *text, struct thread_name *name, struct error *error)
{
    const bool is_url = text_starts(text, "https://") || text_starts(text, "http://");
    const struct texts parts = is_url ? parts_of_url(arena, text) : texts_split(arena, text, "#");
    if (parts.count != 2 || !thread_name_is_repository(parts.items[0]) ||
        !text_to_number(parts.items[1], &name->number) || name->number < 1)
        return FAIL(error, "\"%s\" is neither OWNER/REPO#N nor a %s's URL", text_shorten(arena, text, 100),
                    ANY_THREAD_KIND(arena, name));
    name->repository = parts.items[0];
    if (text_starts(name->repository, "orgs/"))
        return FAIL(error, "an organisation's URL does not name the %s's repository; give OWNER/REPO#N",
                    ANY_THREAD_KIND(arena, name));
    return true;
}
