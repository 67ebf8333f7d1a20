/* The repositories in which agents are woken by repository_dispatch. None is sent. */
#include "cli/doctor/checks.h"

static void read_installation(struct exam *exam, const struct github_reply *reply, void *repository)
{
    const char *const name = repository;
    if (json_string_at(reply->json, "suspended_at"))
        report_add(exam->report, CHECK_PERMISSIONS, GRADE_FAILED, "unsuspend the installation at GitHub",
                   "dispatch to %s is blocked: its installation is suspended", name);
    else if (text_equal(json_string_at(reply->json, "permissions.contents"), "write"))
        report_add(exam->report, CHECK_PERMISSIONS, GRADE_OK, NULL, "%s grants Contents: write, for dispatch",
                   name);
    else
        report_add(exam->report, CHECK_PERMISSIONS, GRADE_FAILED,
                   "in the App's settings, under Permissions & events, set Contents to Read and write; then "
                   "accept that as the repository's owner",
                   "%s does not grant Contents: write, which dispatch needs", name);
}

static void read_repository(struct exam *exam, const struct github_reply *reply, void *repository)
{
    const char *const name = repository;
    if (json_true_at(reply->json, "permissions.push"))
        report_add(exam->report, CHECK_PERMISSIONS, GRADE_OK, NULL,
                   "the token's account may write to %s, for dispatch", name);
    else
        report_add(exam->report, CHECK_PERMISSIONS, GRADE_FAILED,
                   "give the account write access there, and the token Contents: write",
                   "the token's account may not write to %s, which dispatch needs", name);
}

void dispatch_check(struct exam *exam)
{
    const bool is_app = !exam->config->github.token;
    struct map seen = {0};
    ARRAY_EACH (agent, &exam->config->policy.agents) {
        if (!agent->dispatch || !map_add(exam->arena, &seen, text_lower(exam->arena, agent->dispatch)))
            continue;
        exam_ask(
            exam,
            (struct inquiry){
                .check = CHECK_PERMISSIONS,
                .what = text_format(exam->arena, "%s's dispatch repository %s", agent->name, agent->dispatch),
                .fix = is_app
                           ? "correct the agent's \"dispatch\", or install the App on that repository"
                           : "correct the agent's \"dispatch\", or give the token access to that repository",
                .path =
                    text_format(exam->arena, "/repos/%s%s", agent->dispatch, is_app ? "/installation" : ""),
                .read = is_app ? read_installation : read_repository,
                .context = text_copy(exam->arena, agent->dispatch),
            });
    }
}
