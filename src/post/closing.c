#include "post/closing.h"

#include "post/outline.h"
#include "post/search.h"

#define REPOSITORY "([\\w.-]+/[\\w.-]+)"

void closing_add_issues(struct arena *arena, struct outline *outline, const struct texts *repository,
                        struct texts *numbers)
{
    static struct fixed_pattern reference = {
        .source =
            "(?is)(?:(?<!`)(`++).*?(?<!`)\\1(?!`)|<(?:pre|code)\\b.*?(?:</(?:pre|code)>|\\z))(*SKIP)(*F)"
            "|(?<![\\w-])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\\s++"
            "(?|https?://[^/\\s]+/" REPOSITORY "/issues/|" REPOSITORY "?#)([1-9]\\d{0,8})\\b"};
    ARRAY_EACH (part, outline_parts(outline)) {
        if (part->kind == PART_CODE)
            continue;
        for (struct search found = {.text = outline_visible(outline, part->start, part->end)};
             numbers->count < CLOSING_MOST_ISSUES && search_next(&found, &reference);) {
            const char *const named = search_group(arena, &found, 2);
            if (text_empty(named) || texts_has(repository, named))
                texts_include(arena, numbers, search_group(arena, &found, 3));
        }
    }
}
