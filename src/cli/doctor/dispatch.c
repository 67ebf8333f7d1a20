/* The repositories in which agents are woken by repository_dispatch. None is sent. */
#include "cli/doctor/checks.h"

static void read_installation(struct doctor *doctor, const struct github_reply *reply, void *repository)
{
    const char *const name = repository;
    if (json_string_at(reply->json, "suspended_at"))
        REPORT_FAILED(doctor, CHECK_PERMISSIONS, "unsuspend the installation at GitHub",
                      "dispatch to %s is blocked: its installation is suspended", name);
    else if (text_equal(json_string_at(reply->json, "permissions.contents"), "write"))
        REPORT_OK(doctor, CHECK_PERMISSIONS, "%s grants Contents: write, for dispatch", name);
    else
        REPORT_FAILED(
            doctor, CHECK_PERMISSIONS,
            "in the App's settings, under Permissions & events, set Contents to Read and write; then "
            "accept that as the repository's owner",
            "%s does not grant Contents: write, which dispatch needs", name);
}

static void read_repository(struct doctor *doctor, const struct github_reply *reply, void *repository)
{
    const char *const name = repository;
    if (json_true_at(reply->json, "permissions.push"))
        REPORT_OK(doctor, CHECK_PERMISSIONS, "the token's account may write to %s, for dispatch", name);
    else
        REPORT_FAILED(doctor, CHECK_PERMISSIONS,
                      "give the account write access there, and the token Contents: write",
                      "the token's account may not write to %s, which dispatch needs", name);
}

void dispatch_check(struct doctor *doctor)
{
    struct map seen = {0};
    ARRAY_EACH (agent, &doctor->config->policy.agents) {
        if (!agent->dispatch || !map_add(doctor->arena, &seen, text_lower(doctor->arena, agent->dispatch)))
            continue;
        doctor_get(
            doctor,
            (struct rest_query){
                .check = CHECK_PERMISSIONS,
                .what =
                    text_format(doctor->arena, "%s's dispatch repository %s", agent->name, agent->dispatch),
                .fix = doctor->is_app
                           ? "correct the agent's \"dispatch\", or install the App on that repository"
                           : "correct the agent's \"dispatch\", or give the token access to that repository",
                .path = text_format(doctor->arena, "/repos/%s%s", agent->dispatch,
                                    doctor->is_app ? "/installation" : ""),
                .read = doctor->is_app ? read_installation : read_repository,
                .context = text_copy(doctor->arena, agent->dispatch),
            });
    }
}
