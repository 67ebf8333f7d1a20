#include "github/read/checks.h"

#include "base/map.h"

enum {
    MOST_FAILURES_LISTED = 50
};

struct check_run checks_read_run(struct arena *arena, json_object *node)
{
    const char *const state = json_string_at(node, "state");
    const bool runs = text_equal(state, "PENDING") || text_equal(state, "EXPECTED");
    return (struct check_run){
        {text_copy(arena, text_or(json_string_at(node, "name"), "")),
         text_copy(arena, json_string_at(node, "url"))},
        .conclusion = runs ? NULL : text_copy(arena, text_or(state, json_string_at(node, "conclusion")))};
}

/* As for branch protection. Any conclusion that GitHub may add is no pass. */
static bool has_passed(const struct check_run *run)
{
    return text_equal(run->conclusion, "SUCCESS") || text_equal(run->conclusion, "NEUTRAL") ||
           text_equal(run->conclusion, "SKIPPED");
}

static bool was_abandoned(const struct check_run *run)
{
    return text_equal(run->conclusion, "CANCELLED") || text_equal(run->conclusion, "STALE");
}

struct checks_summary checks_summarise(struct arena *arena, const struct check_runs *runs,
                                       const struct texts *required)
{
    struct checks_summary summary = {0};
    struct map names = {0}, carried_on = {0};
    bool counts_any = false;
    /* A workflow cancels its own earlier run. Two that have really run may share a name, and then both count.
     */
    ARRAY_EACH (run, runs) {
        map_add(arena, &names, text_lower(arena, run->check.name));
        if (!was_abandoned(run))
            map_add(arena, &carried_on, run->check.name);
    }
    ARRAY_EACH (run, runs) {
        if ((required->count && !texts_has(required, run->check.name)) ||
            (was_abandoned(run) && map_get(&carried_on, run->check.name)))
            continue;
        counts_any = true;
        summary.is_pending |= !run->conclusion;
        if (run->conclusion && !has_passed(run) && summary.failed.count < MOST_FAILURES_LISTED)
            *ARRAY_ADD(arena, &summary.failed) = run->check;
    }
    /* A job that needs a failed one never appears. An answer with no runs at all may only be lagging. */
    ARRAY_EACH (name, required)
        summary.is_pending |= !summary.failed.count && !map_get(&names, text_lower(arena, *name));
    if (counts_any && !summary.is_pending)
        summary.result = summary.failed.count ? CHECKS_FAILED : CHECKS_PASSED;
    return summary;
}
