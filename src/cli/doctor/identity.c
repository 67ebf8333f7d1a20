/* Who GitHub takes the router for, and what time it is there. */
#include <stdlib.h>

#include "cli/doctor/checks.h"
#include "event/login.h"
#include "net/http.h"

#define NOTABLE_SKEW (30 * SECOND)
/* Receivers of signed pushes commonly refuse a timestamp that is further off. */
#define HARMFUL_SKEW (5 * MINUTE)

static void check_clock(struct exam *exam, const struct http_response *response)
{
    const int64_t theirs = http_date(response);
    if (!theirs) {
        report_add(exam->report, CHECK_CLOCK, GRADE_SKIPPED, NULL, "GitHub's answer has no Date");
        return;
    }
    const int64_t ahead = clock_now() / SECOND * SECOND - theirs, skew = llabs(ahead);
    if (skew < NOTABLE_SKEW)
        report_add(exam->report, CHECK_CLOCK, GRADE_OK, NULL, "this machine's clock agrees with GitHub's");
    else
        report_add(exam->report, CHECK_CLOCK, skew < HARMFUL_SKEW ? GRADE_WARNING : GRADE_FAILED,
                   "set the clock by NTP, as with \"timedatectl set-ntp true\"",
                   "this machine's clock is %s %s GitHub's", duration_format(exam->arena, skew),
                   ahead > 0 ? "ahead of" : "behind");
}

static void check_logins(struct exam *exam, const char *login)
{
    const struct policy *const policy = &exam->config->policy;
    if (!texts_has(&policy->maintainers, login)) {
        report_add(exam->report, CHECK_LOGINS, GRADE_OK, NULL, "no maintainer has the router's login");
        return;
    }
    const bool others_hear = policy->maintainers.count > 1 || policy->escalation_push.url;
    report_add(
        exam->report, CHECK_LOGINS, others_hear ? GRADE_WARNING : GRADE_FAILED,
        "run the router as an App or from an account of its own, and list only people in \"maintainers\"",
        "the maintainer %s is also the router: escalations do not notify them, and labels that they "
        "set are ignored",
        login);
}

/* Only a classic token tells what it may do. */
static void check_scopes(struct exam *exam, const char *header)
{
    if (!header) {
        report_add(exam->report, CHECK_PERMISSIONS, GRADE_SKIPPED, NULL,
                   "GitHub does not tell this token's permissions; it needs Discussions: write, and Issues: "
                   "write to create labels");
        return;
    }
    static const char fix[] = "give the token the scope \"repo\"";
    const struct texts scopes = texts_split(exam->arena, header, ", ");
    if (texts_has(&scopes, "repo"))
        report_add(exam->report, CHECK_PERMISSIONS, GRADE_OK, NULL, "the token has the scope repo");
    else if (texts_has(&scopes, "public_repo"))
        report_add(exam->report, CHECK_PERMISSIONS, GRADE_WARNING, fix,
                   "the token can write only to public repositories");
    else
        report_add(exam->report, CHECK_PERMISSIONS, GRADE_FAILED, fix,
                   "the token cannot write to repositories");
}

static void go_on_with_token(struct exam *exam, const struct github_reply *reply)
{
    static const enum check of_apps[] = {CHECK_INSTALLATIONS, CHECK_EVENTS, CHECK_WEBHOOK, CHECK_DELIVERIES};
    for (size_t i = 0; i < COUNT_OF(of_apps); i++)
        report_add(exam->report, of_apps[i], GRADE_SKIPPED, NULL,
                   "this is a check of a GitHub App, and the router has a personal token");
    check_scopes(exam, http_response_header(reply->response, "X-OAuth-Scopes"));
    repositories_check_named(exam);
    repositories_check_listed(exam, 0, NULL);
}

static void read_identity(struct exam *exam, const struct github_reply *reply, void *context UNUSED)
{
    const bool is_app = !exam->config->github.token;
    const char *const name = json_string_at(reply->json, is_app ? "slug" : "login");
    if (text_empty(name)) {
        report_add(exam->report, CHECK_CREDENTIALS, GRADE_FAILED, "check github.api_url",
                   "the answer names no account, so it is not GitHub's");
        return;
    }
    const char *const login = login_of(exam->arena, name, is_app);
    report_add(exam->report, CHECK_CREDENTIALS, GRADE_OK, NULL, "GitHub takes the %s; the router is %s",
               is_app ? "key and the App id" : "token", login);
    check_clock(exam, reply->response);
    check_logins(exam, login);
    if (is_app) {
        installations_check(exam, reply->json);
        hook_check(exam);
    } else {
        go_on_with_token(exam, reply);
    }
    dispatch_check(exam);
}

void identity_check(struct exam *exam)
{
    const bool is_app = !exam->config->github.token;
    exam_ask(
        exam,
        (struct inquiry){
            .check = CHECK_CREDENTIALS,
            .what = is_app ? "the App" : "the token's account",
            .fix = is_app
                       ? "copy the App ID from the App's settings to github.app_id, generate a private key "
                         "there for github.private_key_file, and check github.api_url"
                       : "make a new token for github.token_file, and check github.api_url",
            .path = is_app ? "/app" : "/user",
            .read = read_identity,
        });
}
