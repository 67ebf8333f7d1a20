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
                       "in the App's settings, under Permissions & events, %s; then accept that "
                       "as an owner of %s",
                       change, account);
}

static void check_permissions(struct doctor *doctor, json_object *app, json_object *installation,
                              const char *account)
{
    if (may_write(installation, "discussions"))
        REPORT_OK(doctor, CHECK_PERMISSIONS, "%s grants Discussions: write", account);
    else
        REPORT_FAILED(
            doctor, CHECK_PERMISSIONS,
            fix_for(doctor, may_write(app, "discussions"), "set Discussions to Read and write", account),
            "%s does not grant Discussions: write", account);
    if (may_write(installation, "issues"))
        return;
    map_add(doctor->arena, &doctor->cannot_label, text_lower(doctor->arena, account));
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

static void check_events(struct doctor *doctor, json_object *app, json_object *installation,
                         const char *account)
{
    static const char *const names[] = {"discussion", "discussion_comment", NULL};
    const struct texts needed = texts_of_names(names), asked = json_texts_at(doctor->arena, app, "events"),
                       heard = json_texts_at(doctor->arena, installation, "events"),
                       missing = texts_without(doctor->arena, &needed, &heard);
    if (missing.count)
        REPORT_FAILED(doctor, CHECK_EVENTS,
                      fix_for(doctor, !texts_without(doctor->arena, &missing, &asked).count,
                              "subscribe to Discussion and Discussion comment", account),
                      "%s does not send %s", account, texts_join(doctor->arena, &missing, " or "));
    else
        REPORT_OK(doctor, CHECK_EVENTS, "%s sends discussion and discussion_comment", account);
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
