#include "cli/client/github_link.h"
#include "cli/commands.h"
#include "cli/doctor/checks.h"
#include "config/review.h"

static const struct config *load(const struct call *call, struct report *report)
{
    struct problems problems = {0};
    const struct config *const config =
        config_load(call->arena, call_config_path(call), CONFIG_ALL, &problems);
    if (config)
        review_paths(call->arena, config, &problems);
    ARRAY_EACH (problem, &problems)
        report_add(report, CHECK_CONFIG, problem->is_warning ? GRADE_WARNING : GRADE_FAILED,
                   "correct that, or name another configuration with -c FILE", "%s",
                   problem_format(call->arena, problem));
    if (config && !problems.count)
        report_add(report, CHECK_CONFIG, GRADE_OK, NULL, "%s is valid", config->path);
    return config;
}

static void examine(struct report *report, const struct config *config)
{
    const struct github_link link = github_link_open(report->arena, &config->github);
    struct exam exam = {.arena = report->arena,
                        .config = config,
                        .report = report,
                        .loop = link.loop,
                        .http = link.http,
                        .github = link.github};
    storage_check(&exam);
    identity_check(&exam);
    endpoints_check(&exam);
    exam_wait(&exam);
    repositories_conclude(&exam);
}

static enum status run(const struct call *call)
{
    struct report report = {.arena = call->arena};
    const struct config *const config = load(call, &report);
    if (config)
        examine(&report, config);
    report_skip_rest(&report, "an earlier check left nothing to look at");
    report_print(&report, call_option(call, "json") != NULL);
    config_release(config);
    return report_count(&report, GRADE_FAILED) ? STATUS_FAILED : STATUS_OK;
}

static const struct command_option options[] = {OPTION_CONFIG, OPTION_JSON, {0}};

static const struct example examples[] = {
    {"-c rj-router.conf", "Find out why nothing is routed."},
    {"--json", "Check a set-up from a script."},
    {0},
};

const struct command doctor_command = {
    .name = "doctor",
    .group = GROUP_SETTING_UP,
    .summary = "Check a live set-up, and say how to fix it.",
    .description = "Checks the credentials, the App and its webhook, the repositories, the agents' endpoints "
                   "and the store, and prints a fix for each failure. It changes nothing, wakes no agent, "
                   "and may run beside the router. Warnings alone do not fail it.",
    .options = options,
    .examples = examples,
    .run = run,
};
