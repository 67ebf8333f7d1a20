#include "daemon/intake.h"

#include <string.h>
#include <strings.h>

#include "api/health.h"
#include "base/clock.h"
#include "base/metrics.h"
#include "engine/enqueue.h"
#include "event/webhook.h"

enum {
    LONGEST_QUOTE = 100
};

enum refusal {
    REFUSED_PATH,
    REFUSED_METHOD,
    REFUSED_SIGNATURE,
    REFUSED_TYPE,
    REFUSED_PAYLOAD,
    REFUSAL_COUNT,
};
static const int refusal_statuses[] = {404, 405, 401, 415, 400};
static const char *const refusal_names[] = {"wrong_path",   "method",  "signature",
                                            "content_type", "payload", NULL};
static const char *const refusal_faults[REFUSAL_COUNT] = {
    [REFUSED_PATH] = "path", [REFUSED_SIGNATURE] = "signature", [REFUSED_TYPE] = "content type"};
static const char *const outcomes[] = {"accepted", "duplicate",  "ignored",     "pong",
                                       "refused",  "wrong_path", "unavailable", NULL};

struct intake {
    struct workers *workers;
    int64_t began; /* the request that is being handled, by the steady clock */
    struct log_quota refusals[REFUSAL_COUNT];
};

struct delivery {
    struct intake *intake;
    struct request *request;
    struct entry entry;
    int64_t began; /* by the steady clock */
    struct skipped_text text;
    const char *fault; /* of that text, once it has been read */
    /* For a CI event. */
    struct hint hint;
    const char *lane;
    int64_t heads;
};

/* Headers and paths are not signed, and may be any bytes. */
static const char *quote(struct arena *arena, const char *text)
{
    return text ? text_slice(arena, text, pattern_valid_utf8(text, strnlen(text, LONGEST_QUOTE))) : NULL;
}

static void answer(struct request *request, int status, const char *outcome, const char *reason)
{
    metric_add(METRIC_DELIVERIES, METRIC_LABELS(outcome), 1);
    request_reply_reason(request, status, outcome, reason);
}

static void refuse(struct intake *intake, struct request *request, enum refusal refusal, const char *reason)
{
    const struct webhook_config *const webhook = &intake->workers->live->config->webhook;
    const int64_t count = log_admit(&intake->refusals[refusal]);
    struct values fields =
        VALUES("status", refusal_statuses[refusal], "reason", reason, "client",
               count ? request_client(request, &webhook->trusted_proxies) : NULL, "delivery",
               quote(request->arena, request_header(request, "X-GitHub-Delivery")), "webhook_path",
               refusal == REFUSED_PATH ? webhook->path : NULL, "more_like_it", count - 1);
    fields.count -= count > 1 ? 0 : 2; /* the first of its kind has no more like it */
    if (count)
        log_write(LOG_LEVEL_WARNING, "delivery_refused", fields);
    metric_add(METRIC_DELIVERIES, METRIC_LABELS(refusal == REFUSED_PATH ? "wrong_path" : "refused"), 1);
    metric_add(METRIC_REFUSALS, METRIC_LABELS(refusal_names[refusal]), 1);
    /* These come of a wrong setting. A passing scanner does not claim to be GitHub. */
    if (refusal != REFUSED_METHOD && refusal != REFUSED_PAYLOAD &&
        request_header(request, "X-GitHub-Event")) {
        intake->workers->last_refusal = refusal_faults[refusal];
        intake->workers->refused_deliveries++;
    }
    request_reply_reason(request, refusal_statuses[refusal], "refused", reason);
}

static void store(struct transaction *tx, void *context)
{
    struct delivery *const delivery = context;
    struct arena *const arena = delivery->request->arena;
    struct event *const event = &delivery->entry.event;
    struct error error;
    /* Only the store knows for certain whether it is an echo. */
    if (journal_needs_text(tx->db, event, tx->own_login) &&
        !webhook_read_skipped(arena, &delivery->text, event, &error)) {
        delivery->fault = text_copy(arena, error.message);
        return;
    }
    delivery->entry.is_foreign = !policy_covers(&tx->config->policy, event->repository);
    journal_add(tx->db, arena, &delivery->entry, tx->own_login);
    journal_queue(tx->db, delivery->entry.id, 0);
    tx->deliveries++;
}

static void stored(const struct error *failure, void *context)
{
    const struct delivery *const delivery = context;
    struct request *const request = delivery->request;
    metric_observe(METRIC_INTAKE_TIME, clock_steady_microseconds() - delivery->began);
    if (failure)
        answer(request, 503, "unavailable",
               text_format(request->arena, "it cannot be stored: %s", failure->message));
    else if (delivery->fault)
        refuse(delivery->intake, request, REFUSED_PAYLOAD, delivery->fault);
    else if (delivery->entry.added)
        answer(request, 202, "accepted", "stored, to be routed");
    else
        answer(request, 200, "duplicate", "the same event is stored already");
}

static void store_hint(struct transaction *tx, void *context)
{
    struct delivery *const delivery = context;
    delivery->lane = enqueue_checks(tx->engine, &delivery->hint, &delivery->heads);
}

static void follow_hint(struct transaction *tx, void *context)
{
    const struct delivery *const delivery = context;
    if (delivery->heads)
        engine_wake_lane(tx->engine, delivery->lane);
}

static void hint_stored(const struct error *failure, void *context)
{
    const struct delivery *const delivery = context;
    if (failure)
        stored(failure, context);
    else if (delivery->heads)
        answer(delivery->request, 202, "accepted", "the commit's checks will be read");
    else
        answer(delivery->request, 200, "ignored",
               "the commit is the head of no open pull request whose checks a rule takes");
}

static bool has_type(const struct request *request, const char *type)
{
    const char *const given = text_or(request_header(request, "Content-Type"), "");
    return strncasecmp(given, type, strlen(type)) == 0 && strcspn(given, "; \t") == strlen(type);
}

static void take_event(struct intake *intake, struct request *request, const char *name, bool is_form)
{
    size_t length = request->length;
    const char *const json = is_form ? request_form_field(request, "payload", &length) : request->body;
    struct delivery *const delivery = ARENA_MAKE(request->arena, struct delivery, intake, request,
                                                 {.source = SOURCE_WEBHOOK}, .began = intake->began);
    delivery->entry.delivery = quote(request->arena, request_header(request, "X-GitHub-Delivery"));
    const struct hint_source *const source = hint_source_of(name);
    struct event *const event = &delivery->entry.event;
    struct error error;
    if (!json)
        refuse(intake, request, REFUSED_PAYLOAD, "the form has no field \"payload\"");
    else if (source ? !webhook_read_hint(request->arena, source, json, length, &delivery->hint, &error)
                    : !webhook_skim(request->arena, name, json, length, event, &delivery->text, &error))
        refuse(intake, request, REFUSED_PAYLOAD, error.message);
    else if (source)
        workers_write(intake->workers,
                      (struct task){store_hint, follow_hint, hint_stored, .context = delivery});
    else if (!event->type || !policy_serves_kind(&intake->workers->live->config->policy, event->type->thread))
        answer(request, 200, "ignored",
               event->type ? "its kind of thread is not in threads"
                           : "it says nothing that the router follows");
    else
        workers_write(intake->workers, (struct task){.run = store, .done = stored, .context = delivery});
}

static void take_verified(struct intake *intake, struct request *request)
{
    const struct policy *const policy = &intake->workers->live->config->policy;
    const char *const name = request_header(request, "X-GitHub-Event");
    const bool is_form = has_type(request, "application/x-www-form-urlencoded");
    const bool is_readable = is_form || has_type(request, "application/json");
    if (is_readable)
        intake->workers->refused_deliveries = 0;
    if (!is_readable)
        refuse(intake, request, REFUSED_TYPE,
               "the content type is neither application/json nor application/x-www-form-urlencoded");
    else if (text_empty(name))
        refuse(intake, request, REFUSED_PAYLOAD, "the header X-GitHub-Event is missing");
    else if (text_equal(name, "ping"))
        answer(request, 200, "pong", "the secret is right");
    else if (hint_source_of(name) && !policy_has_checks_rule(policy, NULL))
        answer(request, 200, "ignored", "no rule is on checks.passed or checks.failed");
    else if (!hint_source_of(name) && !policy_has_webhook(policy, name, true))
        answer(request, 200, "ignored",
               event_type_of_webhook(name) ? "its kind of thread is not in threads"
                                           : "the router takes no such event");
    else
        take_event(intake, request, name, is_form);
}

static size_t without_last_slash(const char *path)
{
    const size_t length = strlen(path);
    return length - (length && path[length - 1] == '/');
}

static bool is_same_path(const char *a, const char *b)
{
    return without_last_slash(a) == without_last_slash(b) && strncmp(a, b, without_last_slash(a)) == 0;
}

static void handle(struct request *request, void *context)
{
    struct intake *const intake = context;
    const struct webhook_config *const webhook = &intake->workers->live->config->webhook;
    struct arena *const arena = request->arena;
    struct error error;
    if (health_answer(intake->workers, request))
        return;
    intake->began = clock_steady_microseconds();
    if (!is_same_path(request->path, webhook->path)) {
        refuse(intake, request, REFUSED_PATH,
               text_format(arena, "%s is not the router's webhook.path%s", quote(arena, request->path),
                           text_equal(request->path, "/mcp") || text_starts(request->path, "/api/v1/")
                               ? "; commands and agents need the address of admin.listen"
                               : ""));
    } else if (!text_equal(request->method, "POST")) {
        request_add_header(request, "Allow", "POST");
        refuse(intake, request, REFUSED_METHOD, "deliveries come by POST");
    } else if (!webhook_verify(&webhook->secrets, request_header(request, "X-Hub-Signature-256"),
                               request->body, request->length, &error)) {
        refuse(intake, request, REFUSED_SIGNATURE, error.message);
    } else {
        take_verified(intake, request);
    }
}

struct server *intake_listen(struct arena *arena, struct event_base *loop, struct workers *workers,
                             struct error *error)
{
    const struct webhook_config *const webhook = &workers->live->config->webhook;
    struct intake *const intake = ARENA_MAKE(arena, struct intake, .workers = workers);
    const struct server_options options = {
        .name = "webhook",
        .listen = webhook->listen,
        .max_body = (size_t)webhook->max_body,
        .max_headers = (size_t)webhook->max_headers,
        .max_connections = (size_t)webhook->max_connections,
        .max_buffered = (size_t)webhook->max_buffered,
        .request_timeout = webhook->request_timeout,
        .idle_timeout = webhook->idle_timeout,
        .counts_refusals = true,
    };
    metric_declare(METRIC_DELIVERIES, outcomes);
    metric_declare(METRIC_REFUSALS, refusal_names);
    return server_new(loop, &options, handle, intake, error);
}
