/* Where the App is installed, and its permissions and events there. */
#include "cli/doctor/checks.h"

enum {
    MAX_PAGES = 10
};

struct installations {
    json_object *app;
    size_t total, wanted;
};

static bool may_write(json_object *holder, const char *permission)
{
    return text_equal(json_string_at(json_at(holder, "permissions"), permission), "write");
}

/* A change to the App's permissions reaches an installation only when its owner accepts it. */
static const char *fix_for(struct doctor *doctor, bool app_asks, const char *change, const char *account)
{
    if (app_asks)
        return text_format(doctor->arena,
                           "as an owner of %s, accept the App's pending request under Settings, "
                           "GitHub Apps",
                           account);
    return text_format(doctor->arena,
                       "in the App's settings, under Permissions & events, %s; then, as an owner of %s, "
                       "accept the App's request under Settings, GitHub Apps",
                       change, account);
}

static bool grants(json_object *holder, const struct permission *permission)
{
    return may_write(holder, permission->key) ||
           text_equal(json_string_at(json_at(holder, "permissions"), permission->key), permission->level);
}

static void check_label_access(struct doctor *doctor, json_object *app, json_object *installation,
                               const char *account)
{
    if (json_string_at(installation, "permissions.issues"))
        REPORT_OK(doctor, CHECK_PERMISSIONS, "%s grants Issues: read, which is enough while all labels exist",
                  account);
    else
        REPORT_WARNING(doctor, CHECK_PERMISSIONS,
                       fix_for(doctor, json_string_at(app, "permissions.issues") != NULL,
                               "set Issues to Read and write, or to Read-only if all labels exist", account),
                       "%s grants no access to Issues, so the router cannot create labels, and may not see a "
                       "private repository's",
                       account);
}

static void check_permissions(struct doctor *doctor, json_object *app, json_object *installation,
                              const char *account)
{
    if (!may_write(installation, ISSUE->permission_key) &&
        !may_write(installation, PULL_REQUEST->permission_key))
        map_add(doctor->arena, &doctor->cannot_label, text_lower(doctor->arena, account));
    ARRAY_EACH (need, &doctor->needs.permissions) {
        const char *const change =
            text_format(doctor->arena, "set %s to %s", need->title,
                        text_equal(need->level, "write") ? "Read and write" : "Read-only");
        if (grants(installation, need))
            REPORT_OK(doctor, CHECK_PERMISSIONS, "%s grants %s: %s", account, need->title, need->level);
        else if (need->is_only_for_labels)
            check_label_access(doctor, app, installation, account);
        else
            REPORT_FAILED(doctor, CHECK_PERMISSIONS, fix_for(doctor, grants(app, need), change, account),
                          "%s does not grant %s: %s", account, need->title, need->level);
    }
}

static struct texts missing_events(struct doctor *doctor, json_object *holder)
{
    struct texts sent = json_texts_at(doctor->arena, holder, "events");
    /* It tells all that check_suite does, in more deliveries. */
    if (texts_has(&sent, "check_run"))
        texts_add(doctor->arena, &sent, "check_suite");
    return texts_without(doctor->arena, &doctor->needs.events, &sent);
}

static void check_events(struct doctor *doctor, json_object *app, json_object *installation,
                         const char *account)
{
    struct arena *const arena = doctor->arena;
    const struct texts missing = missing_events(doctor, installation), unasked = missing_events(doctor, app);
    if (missing.count)
        REPORT_FAILED(
            doctor, CHECK_EVENTS,
            fix_for(doctor, !unasked.count,
                    text_format(arena, "subscribe to %s (each is listed once its permission is set)",
                                texts_join(arena, &unasked, ", ")),
                    account),
            "%s does not send %s", account, texts_join(arena, &missing, " or "));
    else
        REPORT_OK(doctor, CHECK_EVENTS, "%s sends the events that the configuration needs", account);
}

static void check_unused_events(struct doctor *doctor, json_object *app)
{
    const bool reads_checks = policy_has_checks_rule(&doctor->config->policy, NULL);
    const struct texts sent = json_texts_at(doctor->arena, app, "events");
    struct texts unused = {0};
    ARRAY_EACH (event, &sent)
        if (!texts_has(&doctor->needs.events, *event) && !(reads_checks && hint_source_of(*event)))
            texts_add(doctor->arena, &unused, *event);
    if (unused.count)
        REPORT_WARNING(
            doctor, CHECK_EVENTS,
            "in the App's settings, under Permissions & events, unsubscribe from them; or use them, "
            "with \"threads\" or a rule on checks",
            "the App sends events that nothing uses, which slow the search for missed deliveries: %s",
            texts_join(doctor->arena, &unused, ", "));
}

static void read_page(struct doctor *doctor, const struct github_reply *reply, void *context)
{
    struct installations *const list = context;
    JSON_EACH (row, reply->json) {
        const char *const account = text_copy(doctor->arena, json_string_at(row.value, "account.login"));
        list->total++;
        if (!account || !repositories_want(doctor, account, false))
            continue;
        list->wanted++;
        check_permissions(doctor, list->app, row.value, account);
        check_events(doctor, list->app, row.value, account);
        if (json_string_at(row.value, "suspended_at")) {
            REPORT_FAILED(doctor, CHECK_INSTALLATIONS,
                          "whoever suspended it can unsuspend it, on the installation's page at GitHub",
                          "the installation on %s is suspended", account);
        } else {
            REPORT_OK(doctor, CHECK_INSTALLATIONS, "the App is installed on %s", account);
            repositories_check_listed(doctor, json_number_at(row.value, "id"), account);
        }
    }
}

static void end_list(struct doctor *doctor, bool whole, void *context)
{
    const struct installations *const list = context;
    if (whole && !list->wanted)
        REPORT_FAILED(doctor, CHECK_INSTALLATIONS,
                      "in the App's settings, choose Install App, and the account that owns the repositories",
                      "the App is installed on no account%s",
                      list->total ? " that \"repositories\" names" : "");
    repositories_check_named(doctor);
}

static void check_excess(struct doctor *doctor, json_object *app)
{
    ARRAY_EACH (agent, &doctor->config->policy.agents)
        if (agent->dispatch)
            return;
    if (may_write(app, "contents"))
        REPORT_WARNING(
            doctor, CHECK_PERMISSIONS,
            "in the App's settings, under Permissions & events, set Contents to No access",
            "the App has Contents: write, which lets its key push code, though no agent has \"dispatch\"");
}

void installations_check(struct doctor *doctor, json_object *app)
{
    struct installations *const list = ARENA_NEW(doctor->arena, struct installations);
    list->app = json_own(doctor->arena, json_object_get(app));
    check_excess(doctor, app);
    check_unused_events(doctor, app);
    doctor_get(doctor, (struct rest_query){
                           .check = CHECK_INSTALLATIONS,
                           .what = "the App's installations",
                           .path = "/app/installations?per_page=100",
                           .more_pages = MAX_PAGES - 1,
                           .overflow = text_format(doctor->arena, "only the first %d installations were read",
                                                   MAX_PAGES * 100),
                           .read = read_page,
                           .end = end_list,
                           .context = list,
                       });
}
