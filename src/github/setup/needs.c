#include "github/setup/needs.h"

#include <string.h>

#include "event/kinds.h"

static void add(struct arena *arena, struct app_needs *needs, const struct thread_kind *kind,
                const char *level, const char *purpose)
{
    const char *const title = text_slice(arena, kind->permission, strcspn(kind->permission, ":"));
    *ARRAY_ADD(arena, &needs->permissions) =
        (struct permission){kind->permission_key, title, level, purpose, false};
}

struct app_needs app_needs_of(struct arena *arena, const struct texts *kinds, bool with_checks)
{
    struct app_needs needs = {.events = thread_kinds_webhooks(arena, kinds)};
    for (const struct thread_kind *kind = thread_kinds; kind->name; kind++)
        if (texts_has(kinds, kind->name))
            add(arena, &needs, kind, "write", "to label and answer");

    const bool has_pulls = texts_has(kinds, PULL_REQUEST->name), has_issues = texts_has(kinds, ISSUE->name);
    if (!has_issues && has_pulls) {
        add(arena, &needs, ISSUE, "read",
            "to hear comments on pull requests, which GitHub files under issues");
    } else if (!has_issues) {
        add(arena, &needs, ISSUE, "write", "only to list and create labels, which GitHub files under issues");
        needs.permissions.items[needs.permissions.count - 1].is_only_for_labels = true;
    }

    if (has_pulls && with_checks) {
        *ARRAY_ADD(arena, &needs.permissions) = (struct permission){
            "checks", "Checks", "read", "for the results of Actions and other Apps", false};
        *ARRAY_ADD(arena, &needs.permissions) =
            (struct permission){"statuses", "Commit statuses", "read", "for the results of other CI", false};
        /* A workflow's run is a check suite too, and check_run would come twice for each of its jobs. */
        texts_add(arena, &needs.events, "check_suite");
        texts_add(arena, &needs.events, "status");
    }
    return needs;
}
