/* Whether agents' URLs take a connection. No request is sent, since any request might wake one. */
#include "cli/doctor/checks.h"
#include "net/client.h"

#define CONNECT_WITHIN (10 * SECOND)

struct endpoint {
    struct exam *exam;
    const char *name, *url;
};

static void on_connected(const struct http_response *response, void *context)
{
    const struct endpoint *const endpoint = context;
    struct exam *const exam = endpoint->exam;
    const char *const origin = text_or(http_origin(exam->arena, endpoint->url), "its URL");
    if (!response->failure)
        report_add(exam->report, CHECK_ENDPOINTS, GRADE_OK, NULL, "%s: %s takes connections", endpoint->name,
                   origin);
    else
        report_add(
            exam->report, CHECK_ENDPOINTS, GRADE_FAILED,
            text_contains(response->failure, "certificate")
                ? "give it a valid certificate for that name, from an authority that this machine trusts"
                : "start the receiver, or correct the URL's scheme, host and port, or the firewall",
            "%s: no connection to %s: %s", endpoint->name, origin, response->failure);
    exam_end_turn(exam);
}

static void start(struct exam *exam, void *context)
{
    const struct endpoint *const endpoint = context;
    const struct http_request request = {.url = endpoint->url,
                                         .connect_only = true,
                                         .timeout = MIN(exam->config->outbox.push_timeout, CONNECT_WITHIN)};
    http_send(exam->http, &request, on_connected, context);
}

static bool probe(struct exam *exam, const char *owner, const char *setting, const char *url)
{
    if (!url)
        return false;
    struct endpoint *const endpoint = ARENA_NEW(exam->arena, struct endpoint);
    *endpoint = (struct endpoint){exam, text_format(exam->arena, "%s's %s", owner, setting), url};
    exam_queue(exam, start, endpoint);
    return true;
}

void endpoints_check(struct exam *exam)
{
    const struct policy *const policy = &exam->config->policy;
    bool any = probe(exam, "the escalation", "push", policy->escalation_push.url);
    ARRAY_EACH (agent, &policy->agents) {
        any |= probe(exam, agent->name, "push", agent->push.url);
        any |= probe(exam, agent->name, "trigger", agent->trigger);
    }
    if (!any)
        report_add(exam->report, CHECK_ENDPOINTS, GRADE_SKIPPED, NULL, "no agent has a push or trigger URL");
}
