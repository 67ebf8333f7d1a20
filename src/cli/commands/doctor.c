#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/rehearsal.h"
#include "config/review.h"
#include "net/alarm.h"

static const char *const check_names[CHECK_COUNT] = {
    "config",  "credentials", "clock",        "installations", "permissions", "events",
    "webhook", "deliveries",  "repositories", "discussions",   "categories",  "labels",
    "logins",  "endpoints",   "store",        "writes",        "look-ups",    "echoes"};
static const char *const grade_names[] = {"failed", "warning", "skipped", "ok"};

static const struct config *check_config(struct doctor *doctor, const char *path)
{
    struct problems problems = {0};
    const struct config *const config = config_load(doctor->arena, path, CONFIG_ALL, &problems);
    if (config)
        review_paths(doctor->arena, config, &problems);
    ARRAY_EACH (problem, &problems)
        report(doctor, CHECK_CONFIG, problem->is_warning ? GRADE_WARNING : GRADE_FAILED,
               "correct that, or name another configuration with -c FILE", "%s",
               problem_format(doctor->arena, problem));
    if (config && !problems.count)
        REPORT_OK(doctor, CHECK_CONFIG, "%s is valid", config->path);
    return config;
}

static int compare(const void *first, const void *second)
{
    const struct result *const a = first, *const b = second;
    if (a->check != b->check)
        return (int)a->check - (int)b->check;
    return a->grade != b->grade ? (int)a->grade - (int)b->grade : strverscmp(a->message, b->message);
}

static const char *why_skipped(const struct doctor *doctor, enum check check)
{
    if (check == CHECK_CATEGORIES && doctor->config &&
        !policy_serves_kind(&doctor->config->policy, DISCUSSION))
        return "discussions are not among \"threads\"";
    return "an earlier check left nothing to look at";
}

/* Has a result for every check, in an order that does not depend on which answer came first. */
static json_object *summarise(struct doctor *doctor, bool is_rehearsal)
{
    bool made[CHECK_COUNT] = {false};
    int64_t counts[COUNT_OF(grade_names)] = {0};
    ARRAY_EACH (result, &doctor->results) {
        made[result->check] = true;
        counts[result->grade]++;
    }
    for (enum check check = CHECK_CONFIG; check < CHECK_COUNT; check++)
        if (!made[check] && (check >= CHECK_WRITES) == is_rehearsal)
            REPORT_SKIPPED(doctor, check, "%s", why_skipped(doctor, check));
    ARRAY_SORT(&doctor->results, compare);

    json_object *const summary = json_new_object(doctor->arena);
    json_put_bool(summary, "ok", !counts[GRADE_FAILED]);
    json_put_number(summary, "failures", counts[GRADE_FAILED]);
    json_put_number(summary, "warnings", counts[GRADE_WARNING]);
    json_object *const list = json_put_array(summary, "results");
    ARRAY_EACH (result, &doctor->results) {
        json_object *const item = json_put_object(list, NULL);
        json_put_string(item, "check", check_names[result->check]);
        json_put_string(item, "status", grade_names[result->grade]);
        json_put_string(item, "message", result->message);
        json_put_string(item, "fix", result->fix);
    }
    return summary;
}

static void print_as_text(const struct call *call, json_object *summary)
{
    JSON_EACH (result, json_at(summary, "results")) {
        print_line("%-8s %-14s %s", json_string_at(result.value, "status"),
                   json_string_at(result.value, "check"), json_string_at(result.value, "message"));
        if (json_at(result.value, "fix"))
            print_line("%23s fix: %s", "", json_string_at(result.value, "fix"));
    }
    print_line("%s, %s", text_counted(call->arena, json_number_at(summary, "failures"), "failure"),
               text_counted(call->arena, json_number_at(summary, "warnings"), "warning"));
}

static struct rehearsal_target read_target(const struct call *call, const char *text)
{
    static struct fixed_pattern form = {.source = "^([\\w.-]+/[\\w.-]+)(?:#([1-9]\\d{0,8}))?\\z"};
    struct rehearsal_target target = {pattern_group(call->arena, &form, text, 1), 0};
    if (!target.repository)
        call_misuse(call, "--rehearse takes OWNER/NAME, or OWNER/NAME#NUMBER of a pull request");
    if (strchr(text, '#'))
        text_to_number(strchr(text, '#') + 1, &target.pull);
    return target;
}

/* Exits unless the configuration serves the target, and the operator agrees. */
static void confirm(const struct call *call, const struct config *config, struct rehearsal_target target)
{
    if (!policy_covers(&config->policy, target.repository))
        call_fail(call, "%s is not among the repositories of %s", target.repository, config->path);
    if (target.pull && !policy_serves_kind(&config->policy, PULL_REQUEST))
        call_fail(call, "the number names a pull request, and \"threads\" in %s lacks pull_request",
                  config->path);
    if (call_option(call, "yes"))
        return;
    if (!isatty(STDIN_FILENO))
        call_misuse(call, "a rehearsal writes to %s, and there is no terminal to ask on; add --yes",
                    target.repository);
    fprintf(stderr,
            "This opens scratch threads in %s, writes in them and closes them.\n"
            "Its watchers are notified, its workflows may run, and the label " REHEARSAL_LABEL " stays.\n%s"
            "Go on? [y/N] ",
            target.repository,
            target.pull ? "It also labels and comments on that pull request, and undoes both.\n" : "");
    char line[16];
    const char *const answer = fgets(line, sizeof line, stdin) ? text_trim(call->arena, line) : "";
    if (!text_equal_nocase(answer, "y") && !text_equal_nocase(answer, "yes"))
        call_fail(call, "nothing was written");
}

static void examine(struct doctor *doctor)
{
    storage_check(doctor);
    identity_check(doctor);
    endpoints_check(doctor);
    alarm_run_loop(doctor->link.loop);
    repositories_conclude(doctor);
}

static enum status run(const struct call *call)
{
    const char *const rehearse = call_option(call, "rehearse");
    if (!rehearse && call_option(call, "yes"))
        call_misuse(call, "--yes goes with --rehearse");
    const struct rehearsal_target target =
        rehearse ? read_target(call, rehearse) : (struct rehearsal_target){0};
    struct doctor doctor = {.arena = call->arena};
    doctor.config = check_config(&doctor, call_config_path(call));
    if (doctor.config) {
        const struct policy *const policy = &doctor.config->policy;
        doctor.is_app = !doctor.config->github.token;
        doctor.needs = app_needs_of(call->arena, &policy->threads, policy_has_checks_rule(policy, NULL));
        doctor.link = github_link_open(call->arena, &doctor.config->github);
        if (rehearse) {
            confirm(call, doctor.config, target);
            rehearsal_run(&doctor, target);
        } else {
            examine(&doctor);
        }
    }
    json_object *const summary = summarise(&doctor, rehearse != NULL);
    call_print(call, summary, print_as_text);
    return json_true_at(summary, "ok") ? STATUS_OK : STATUS_FAILED;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Check a live set-up, and say how to fix it.",
    .description =
        "Checks the credentials, the App and its webhook, the repositories, the agents' endpoints "
        "and the store, and prints a fix for each failure. It wakes no agent, may run beside the router, "
        "and changes nothing unless it rehearses. Warnings alone do not fail it.",
    .options = OPTIONS(OPTION_CONFIG,
                       OPTION("rehearse", "OWNER/REPO",
                              "Instead, try each write and look-up on scratch threads there. With #NUMBER, "
                              "also write on that pull request."),
                       FLAG("yes", "Rehearse without asking first."), OPTION_JSON),
    .examples = EXAMPLES({"-c rj-router.conf", "Find out why nothing is routed."},
                         {"--json", "Check a set-up from a script."},
                         {"--rehearse acme/sandbox", "See what GitHub really allows."}),
    .run = run,
};
