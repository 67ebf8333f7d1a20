/* A report's findings: each is whole and comes once, and the limit refuses a report and never cuts it. */
#include "post/findings.h"
#include "base/map.h"
#include "fuzz.h"

static void check_each(struct arena *arena, const struct findings *findings)
{
    struct map seen = {0};
    ARRAY_EACH (finding, findings) {
        REQUIRE(!text_empty(finding->title) && fuzz_is_utf8(finding->title));
        REQUIRE(!text_empty(finding->severity) && fuzz_is_utf8(finding->severity));
        REQUIRE(!text_empty(finding->fingerprint) && map_add(arena, &seen, finding->fingerprint));
        REQUIRE(fuzz_all_utf8(&finding->labels));
    }
}

void fuzz_one(struct arena *arena, const char *bytes, size_t length)
{
    const char *const post = fuzz_text(arena, bytes, length);
    struct meta meta;
    if (fuzz_read_meta(arena, post, &meta) == META_BROKEN)
        return;
    struct outline *const outline = markdown_outline(arena, post);
    REQUIRE(fuzz_is_utf8(markdown_first_prose(outline)) && fuzz_is_utf8(markdown_first_heading(outline)));

    struct findings all, again;
    struct error error = {""};
    if (!findings_of_report(arena, &meta, outline, INT64_MAX, &all, &error)) {
        REQUIRE(fuzz_is_explained(&error) && !all.count);
        return;
    }
    check_each(arena, &all);
    const int64_t count = (int64_t)all.count;
    REQUIRE(findings_of_report(arena, &meta, outline, count, &again, &error) && again.count == all.count);
    REQUIRE(!count || !findings_of_report(arena, &meta, outline, count - 1, &again, &error));
}
