/* Where the App is installed, and what it may do and hears there. */
#include "cli/doctor/checks.h"

enum {
    MAX_PAGES = 10
};

struct census {
    json_object *app;
    size_t total, wanted;
};

static bool may_write(json_object *holder, const char *permission)
{
    return text_equal(json_string_at(json_at(holder, "permissions"), permission), "write");
}

/* What an App asks for holds in an installation only once its owner has agreed. */
static const char *fix_for(struct exam *exam, bool app_asks, const char *change, const char *account)
{
    if (app_asks)
        return text_format(exam->arena,
                           "as an owner of %s, accept the App's pending request under Settings, "
                           "GitHub Apps",
                           account);
    return text_format(exam->arena,
                       "in the App's settings, under Permissions & events, %s; then accept that "
                       "as an owner of %s",
                       change, account);
}

static void check_permissions(struct exam *exam, json_object *app, json_object *installation,
                              const char *account)
{
    if (may_write(installation, "discussions"))
        report_add(exam->report, CHECK_PERMISSIONS, GRADE_OK, NULL, "%s grants Discussions: write", account);
    else
        report_add(exam->report, CHECK_PERMISSIONS, GRADE_FAILED,
                   fix_for(exam, may_write(app, "discussions"), "set Discussions to Read and write", account),
                   "%s does not grant Discussions: write", account);
    if (may_write(installation, "issues"))
        return;
    map_add(exam->arena, &exam->label_barred, text_lower(exam->arena, account));
    if (json_string_at(installation, "permissions.issues"))
        report_add(exam->report, CHECK_PERMISSIONS, GRADE_OK, NULL,
                   "%s grants Issues: read, which is enough while all labels exist", account);
    else
        report_add(exam->report, CHECK_PERMISSIONS, GRADE_WARNING,
                   fix_for(exam, json_string_at(app, "permissions.issues") != NULL,
                           "set Issues to Read and write, or to Read-only if all labels exist", account),
                   "%s grants no access to Issues, so the router cannot create labels, and may not see a "
                   "private repository's",
                   account);
}

static void check_events(struct exam *exam, json_object *app, json_object *installation, const char *account)
{
    static const char *const names[] = {"discussion", "discussion_comment", NULL};
    const struct texts needed = texts_of_names(names), asked = json_texts_at(exam->arena, app, "events"),
                       heard = json_texts_at(exam->arena, installation, "events"),
                       missing = texts_without(exam->arena, &needed, &heard);
    if (missing.count)
        report_add(exam->report, CHECK_EVENTS, GRADE_FAILED,
                   fix_for(exam, !texts_without(exam->arena, &missing, &asked).count,
                           "subscribe to Discussion and Discussion comment", account),
                   "%s does not send %s", account, texts_join(exam->arena, &missing, " or "));
    else
        report_add(exam->report, CHECK_EVENTS, GRADE_OK, NULL, "%s sends discussion and discussion_comment",
                   account);
}

static void check_installation(struct exam *exam, json_object *app, json_object *installation,
                               const char *account)
{
    check_permissions(exam, app, installation, account);
    check_events(exam, app, installation, account);
    if (json_string_at(installation, "suspended_at")) {
        report_add(exam->report, CHECK_INSTALLATIONS, GRADE_FAILED,
                   "whoever suspended it can unsuspend it, on the installation's page at GitHub",
                   "the installation on %s is suspended", account);
        return;
    }
    report_add(exam->report, CHECK_INSTALLATIONS, GRADE_OK, NULL, "the App is installed on %s", account);
    repositories_check_listed(exam, json_number_at(installation, "id"), account);
}

static void read_page(struct exam *exam, const struct github_reply *reply, void *context)
{
    struct census *const census = context;
    JSON_EACH (row, reply->json) {
        const char *const account = json_string_at(row.value, "account.login");
        census->total++;
        if (account && repositories_want(exam, account, false)) {
            census->wanted++;
            check_installation(exam, census->app, row.value, text_copy(exam->arena, account));
        }
    }
}

static void end_census(struct exam *exam, bool whole, void *context)
{
    const struct census *const census = context;
    exam->list_incomplete |= !whole;
    if (whole && !census->wanted)
        report_add(exam->report, CHECK_INSTALLATIONS, GRADE_FAILED,
                   "in the App's settings, choose Install App, and the account that owns the repositories",
                   "the App is installed on no account%s",
                   census->total ? " that \"repositories\" names" : "");
    repositories_check_named(exam);
}

static void check_excess(struct exam *exam, json_object *app)
{
    ARRAY_EACH (agent, &exam->config->policy.agents)
        if (agent->dispatch)
            return;
    if (may_write(app, "contents"))
        report_add(
            exam->report, CHECK_PERMISSIONS, GRADE_WARNING,
            "in the App's settings, under Permissions & events, set Contents to No access",
            "the App has Contents: write, which lets its key push code, though no agent has \"dispatch\"");
}

void installations_check(struct exam *exam, json_object *app)
{
    struct census *const census = ARENA_NEW(exam->arena, struct census);
    census->app = json_own(exam->arena, json_object_get(app));
    check_excess(exam, app);
    exam_ask(exam, (struct inquiry){
                       .check = CHECK_INSTALLATIONS,
                       .what = "the App's installations",
                       .path = "/app/installations?per_page=100",
                       .more_pages = MAX_PAGES - 1,
                       .overflow = text_format(exam->arena, "only the first %d installations were read",
                                               MAX_PAGES * 100),
                       .read = read_page,
                       .end = end_census,
                       .context = census,
                   });
}
