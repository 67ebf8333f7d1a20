#include "event/thread_name.h"

#include "base/pattern.h"
#include "event/kinds.h"

bool thread_name_is_repository(const char *text)
{
    static struct fixed_pattern repository = {.source = "^[\\w.-]+/[\\w.-]+\\z"};
    return PATTERN_FITS(&repository, text);
}

/* As OWNER/REPO#N, or "" if it is no thread's URL. */
static const char *name_in_url(struct arena *arena, const char *url)
{
    static struct fixed_pattern parts = {.source = "^\\w+://[^/?#]*/([^/?#]*/[^/?#]*)/([^/?#]*)/([^/?#]*)"};
    for (const struct thread_kind *kind = thread_kinds; kind->name; kind++)
        if (text_equal(pattern_group(arena, &parts, url, 2), kind->url_section))
            return text_format(arena, "%s#%s", pattern_group(arena, &parts, url, 1),
                               pattern_group(arena, &parts, url, 3));
    return "";
}

bool thread_name_parse(struct arena *arena, const char *text, struct thread_name *name, struct error *error)
{
    const bool is_url = text_starts(text, "https://") || text_starts(text, "http://");
    const struct texts parts = texts_split(arena, is_url ? name_in_url(arena, text) : text, "#");
    if (parts.count != 2 || !thread_name_is_repository(parts.items[0]) ||
        !text_to_number(parts.items[1], &name->number) || name->number < 1)
        return FAIL(error, "\"%s\" is neither OWNER/REPO#N nor a thread's URL",
                    text_shorten(arena, text, 100));
    name->repository = parts.items[0];
    if (text_starts(name->repository, "orgs/"))
        return FAIL(error,
                    "an organisation's URL does not name the discussion's repository; give OWNER/REPO#N");
    return true;
}
