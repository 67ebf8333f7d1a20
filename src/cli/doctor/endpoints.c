/* Whether receivers' URLs take a connection. No request is sent, since any request might wake someone. */
#include "cli/doctor/checks.h"
#include "net/client.h"

#define CONNECT_WITHIN (10 * SECOND)

struct endpoint {
    struct doctor *doctor;
    const char *name, *url;
};

static void on_connected(const struct http_response *response, void *context)
{
    const struct endpoint *const endpoint = context;
    struct doctor *const doctor = endpoint->doctor;
    const char *const origin = text_or(http_origin(doctor->arena, endpoint->url), "its URL");
    if (!response->failure)
        REPORT_OK(doctor, CHECK_ENDPOINTS, "%s: %s takes connections", endpoint->name, origin);
    else
        REPORT_FAILED(
            doctor, CHECK_ENDPOINTS,
            text_contains(response->failure, "certificate")
                ? "give it a valid certificate for that name, from an authority that this machine trusts"
                : "start the receiver, or correct the URL's scheme, host and port, or the firewall",
            "%s: no connection to %s: %s", endpoint->name, origin, response->failure);
    doctor_end_task(doctor);
}

static void start(struct doctor *doctor, void *context)
{
    const struct endpoint *const endpoint = context;
    const struct http_request request = {.url = endpoint->url,
                                         .connect_only = true,
                                         .timeout = MIN(doctor->config->outbox.push_timeout, CONNECT_WITHIN)};
    http_send(doctor->link.http, &request, on_connected, context);
}

static void probe(struct doctor *doctor, const char *owner, const char *setting, const char *url)
{
    if (!url)
        return;
    struct endpoint *const endpoint = ARENA_MAKE(doctor->arena, struct endpoint, doctor,
                                                 text_format(doctor->arena, "%s's %s", owner, setting), url);
    doctor_queue(doctor, start, endpoint);
}

void endpoints_check(struct doctor *doctor)
{
    const struct policy *const policy = &doctor->config->policy;
    const size_t queued = doctor->tasks.count;
    probe(doctor, "the escalation", "push", policy->escalation_push.url);
    probe(doctor, "the escalation", "chat", policy->escalation_chat);
    ARRAY_EACH (agent, &policy->agents) {
        probe(doctor, agent->name, "push", agent->push.url);
        probe(doctor, agent->name, "trigger", agent->trigger);
    }
    if (doctor->tasks.count == queued)
        REPORT_SKIPPED(doctor, CHECK_ENDPOINTS, "no agent has a push or trigger URL");
}
