/* Whether GitHub accepts the credentials, which login they have, and whether the clocks agree. */
#include <stdlib.h>

#include "cli/doctor/checks.h"
#include "event/login.h"
#include "net/http.h"

#define NOTABLE_SKEW (30 * SECOND)
/* Receivers of signed pushes commonly refuse a timestamp that is further off. */
#define HARMFUL_SKEW (5 * MINUTE)

static void check_clock(struct doctor *doctor, const struct http_response *response)
{
    const int64_t theirs = http_date(response);
    if (!theirs) {
        REPORT_SKIPPED(doctor, CHECK_CLOCK, "GitHub's answer has no Date");
        return;
    }
    const int64_t ahead = clock_now() / SECOND * SECOND - theirs, skew = llabs(ahead);
    if (skew < NOTABLE_SKEW)
        REPORT_OK(doctor, CHECK_CLOCK, "this machine's clock agrees with GitHub's");
    else
        report(doctor, CHECK_CLOCK, skew < HARMFUL_SKEW ? GRADE_WARNING : GRADE_FAILED,
               "set the clock by NTP, as with \"timedatectl set-ntp true\"",
               "this machine's clock is %s %s GitHub's", duration_format(doctor->arena, skew),
               ahead > 0 ? "ahead of" : "behind");
}

static void check_logins(struct doctor *doctor, const char *login)
{
    const struct policy *const policy = &doctor->config->policy;
    if (!texts_has(&policy->maintainers, login)) {
        REPORT_OK(doctor, CHECK_LOGINS, "no maintainer has the router's login");
        return;
    }
    const bool others_hear =
        policy->maintainers.count > 1 || policy->escalation_push.url || policy->escalation_chat;
    report(doctor, CHECK_LOGINS, others_hear ? GRADE_WARNING : GRADE_FAILED,
           "run the router as an App or from an account of its own, and list only people in \"maintainers\"",
           "the maintainer %s is also the router: escalations do not notify them, and labels that they "
           "set are ignored",
           login);
}

/* Only a classic token tells what it may do. */
static void check_scopes(struct doctor *doctor, const char *header)
{
    if (!header) {
        struct texts needed = {0};
        ARRAY_EACH (need, &doctor->needs.permissions)
            texts_add(doctor->arena, &needed, text_format(doctor->arena, "%s: %s", need->title, need->level));
        REPORT_SKIPPED(doctor, CHECK_PERMISSIONS,
                       "GitHub does not tell this token's permissions; it needs %s",
                       texts_join(doctor->arena, &needed, ", "));
        return;
    }
    static const char fix[] = "give the token the scope \"repo\"";
    const struct texts scopes = texts_split(doctor->arena, header, ", ");
    if (texts_has(&scopes, "repo"))
        REPORT_OK(doctor, CHECK_PERMISSIONS, "the token has the scope repo");
    else if (texts_has(&scopes, "public_repo"))
        REPORT_WARNING(doctor, CHECK_PERMISSIONS, fix, "the token can write only to public repositories");
    else
        REPORT_FAILED(doctor, CHECK_PERMISSIONS, fix, "the token cannot write to repositories");
}

static void go_on_with_token(struct doctor *doctor, const struct github_reply *reply)
{
    static const enum check of_apps[] = {CHECK_INSTALLATIONS, CHECK_EVENTS, CHECK_WEBHOOK, CHECK_DELIVERIES};
    for (size_t i = 0; i < COUNT_OF(of_apps); i++)
        REPORT_SKIPPED(doctor, of_apps[i],
                       "this is a check of a GitHub App, and the router has a personal token");
    check_scopes(doctor, http_response_header(reply->response, "X-OAuth-Scopes"));
    repositories_check_named(doctor);
    repositories_check_listed(doctor, 0, NULL);
}

static void read_identity(struct doctor *doctor, const struct github_reply *reply, void *context UNUSED)
{
    const char *const name = json_string_at(reply->json, doctor->is_app ? "slug" : "login");
    if (text_empty(name)) {
        REPORT_FAILED(doctor, CHECK_CREDENTIALS, "check github.api_url",
                      "the answer names no account, so it is not GitHub's");
        return;
    }
    const char *const login = login_of(doctor->arena, name, doctor->is_app);
    REPORT_OK(doctor, CHECK_CREDENTIALS, "GitHub takes the %s; the router is %s",
              doctor->is_app ? "key and the App id" : "token", login);
    check_clock(doctor, reply->response);
    check_logins(doctor, login);
    if (doctor->is_app) {
        installations_check(doctor, reply->json);
        hook_check(doctor);
    } else {
        go_on_with_token(doctor, reply);
    }
    dispatch_check(doctor);
}

void identity_check(struct doctor *doctor)
{
    doctor_get(
        doctor,
        (struct rest_query){
            .check = CHECK_CREDENTIALS,
            .what = doctor->is_app ? "the App" : "the token's account",
            .fix = doctor->is_app
                       ? "copy the App ID from the App's settings to github.app_id, generate a private key "
                         "there for github.private_key_file, and check github.api_url"
                       : "make a new token for github.token_file, and check github.api_url",
            .path = doctor->is_app ? "/app" : "/user",
            .read = read_identity,
        });
}
