#include "github/client/channel.h"

#include <event2/event.h>
#include <string.h>

#include "base/clock.h"
#include "base/metrics.h"
#include "event/kinds.h"
#include "github/client/jwt.h"

struct timer {
    LIST_ENTRY(timer) link;
    struct arena *arena;
    struct event *event;
    void (*callback)(void *context);
    void *context;
};

/* A request, until it is answered. */
struct exchange {
    struct arena *arena;
    struct channel *channel;
    struct channel_request request;
    github_callback *callback;
    void *context;
    struct watched_request watched;
    struct github_verdict refusal; /* why it was not sent */
    int64_t signed_at;             /* of its JWT, on the first attempt only */
    int64_t began;                 /* by the steady clock */
};

static const char stopping[] = "the router is stopping";

static void on_timer(evutil_socket_t socket UNUSED, short events UNUSED, void *context)
{
    struct timer *const timer = context;
    event_free(timer->event);
    LIST_REMOVE(timer, link);
    timer->callback(timer->context);
    arena_free(timer->arena);
}

void channel_later(struct channel *channel, int64_t delay, void (*callback)(void *context), void *context)
{
    struct arena *const arena = arena_new();
    struct timer *const timer = ARENA_NEW(arena, struct timer);
    *timer = (struct timer){.arena = arena, .callback = callback, .context = context};
    timer->event = memory_checked(evtimer_new(channel->base, on_timer, timer));
    LIST_INSERT_HEAD(&channel->timers, timer, link);
    if (delay)
        evtimer_add(timer->event, (&(struct timeval){delay / SECOND, delay % SECOND * 1000}));
    else
        event_active(timer->event, EV_TIMEOUT, 0);
}

static bool cut_suffix(char *text, const char *suffix)
{
    const size_t length = strlen(text), cut = strlen(suffix);
    const bool found = length >= cut && text_equal(text + length - cut, suffix);
    if (found)
        text[length - cut] = '\0';
    return found;
}

const char *channel_url(struct arena *arena, const char *api_url, const char *path)
{
    char *const root = text_copy(arena, text_or(api_url, ""));
    cut_suffix(root, "/");
    if (!path)
        path = cut_suffix(root, "/api/v3") ? "/api/graphql" : "/graphql";
    if (*path == '/')
        return text_format(arena, "%s%s", root, path);
    return text_starts(path, text_format(arena, "%s/", root)) ? path : NULL;
}

static struct texts headers_for(struct arena *arena, const struct channel_request *request,
                                const char *bearer)
{
    struct texts headers = {0};
    texts_add(arena, &headers, text_format(arena, "Authorization: Bearer %s", bearer));
    texts_add(arena, &headers, "Accept: application/vnd.github+json");
    texts_add(arena, &headers,
              request->path ? "X-GitHub-Api-Version: 2022-11-28" : "X-Github-Next-Global-ID: 1");
    if (request->body)
        texts_add(arena, &headers, "Content-Type: application/json");
    return headers;
}

static const char *permission_for(const struct exchange *exchange, const struct http_response *response)
{
    if (!exchange->request.path)
        return ANY_THREAD_KIND(exchange->arena, permission);
    return text_equal(strrchr(exchange->request.path, '/'), "/dispatches")
               ? "Contents: write"
               : http_response_header(response, "x-accepted-github-permissions");
}

static struct github_verdict judge(const struct exchange *exchange, const struct http_response *response,
                                   const struct github_answer *answer)
{
    struct arena *const arena = exchange->arena;
    if (response->failure)
        return (struct github_verdict){response->maybe_sent ? GITHUB_UNKNOWN : GITHUB_RETRY,
                                       text_format(arena, "no answer from GitHub: %s", response->failure), 0};
    if (answer->status / 100 == 2 && response->length && !answer->json)
        return (struct github_verdict){GITHUB_UNKNOWN,
                                       "the answer is not JSON; check github.api_url and any proxy", 0};
    return exchange->request.path ? verdict_of_rest(arena, answer) : verdict_of_graphql(arena, answer);
}

static void attempt(struct exchange *exchange, const char *token);

static void on_response(const struct http_response *response, void *context)
{
    struct exchange *const exchange = context;
    struct error ignored;
    const int64_t date = http_date(response);
    if (date)
        exchange->channel->skew = date - clock_now();
    const int64_t now = clock_now() + exchange->channel->skew;
    const struct github_answer answer = {
        .status = response->status,
        .json = json_parse(exchange->arena, response->body, response->length, &ignored),
        .retry_after = http_retry_after(response, now),
        .remaining = http_response_header(response, "x-ratelimit-remaining"),
        .reset = http_response_header(response, "x-ratelimit-reset"),
        .now = now,
        .permission = permission_for(exchange, response),
    };
    const struct github_verdict verdict = judge(exchange, response, &answer);
    const struct github_reply reply = {.verdict =
                                           exchange->request.changes ? verdict : verdict_harmless(verdict),
                                       .sent = response->maybe_sent || response->status,
                                       .json = answer.json,
                                       .response = response->status ? response : NULL,
                                       .answer = answer.json ? &answer : NULL};
    metric_add(METRIC_GITHUB_REQUESTS, METRIC_LABELS(github_kind_names[reply.verdict.kind]), 1);
    metric_observe(METRIC_GITHUB_TIME, clock_steady_microseconds() - exchange->began);
    /* A JWT that was signed by a wrong clock is signed again: the refusal has told us GitHub's time. */
    if (response->status == 401 && exchange->signed_at && !jwt_is_current(exchange->signed_at, now)) {
        attempt(exchange, NULL);
        exchange->signed_at = 0;
        return;
    }
    exchange->callback(&reply, exchange->context);
    arena_free(exchange->arena);
}

static void on_refused(void *context)
{
    struct exchange *const exchange = context;
    exchange->callback(&(struct github_reply){.verdict = exchange->refusal}, exchange->context);
    arena_free(exchange->arena);
}

static void refuse(struct exchange *exchange, enum github_kind kind, const char *cause)
{
    exchange->refusal = (struct github_verdict){kind, text_copy(exchange->arena, cause), 0};
    channel_later(exchange->channel, 0, on_refused, exchange);
}

static bool renew_jwt(struct channel *channel, struct error *error)
{
    struct cached_jwt *const jwt = &channel->jwt;
    const int64_t now = clock_now() + channel->skew;
    if (jwt->text && jwt->generation == channel->generation && jwt_is_current(jwt->signed_at, now))
        return true;
    if (text_empty(channel->settings.app_id))
        return FAIL(error, "there are no credentials for GitHub; set github.app_id and its key, or a token");
    arena_free(jwt->arena);
    *jwt = (struct cached_jwt){arena_new(), NULL, now, channel->generation};
    EVP_PKEY *const key = jwt_key_load(jwt->arena, channel->settings.private_key, error);
    jwt->text = key ? jwt_sign(jwt->arena, key, channel->settings.app_id, now, error) : NULL;
    return jwt->text;
}

static void send_to(struct exchange *exchange, const char *url, const char *bearer)
{
    static const char probe[] = "{\"query\":\"query Probe { __typename }\"}";
    const struct channel_request *const request = &exchange->request;
    const struct github_config *const settings = &exchange->channel->settings;
    const struct texts headers = headers_for(exchange->arena, request, bearer);
    exchange->began = clock_steady_microseconds();
    exchange->watched = (struct watched_request){
        .request = {.method = request->method,
                    .url = url,
                    .headers = headers,
                    .body = request->body,
                    .length = request->body ? strlen(request->body) : 0,
                    .timeout = settings->timeout,
                    .max_response = (size_t)settings->max_response},
        .probe_request = {.url = url, .headers = headers, .body = probe, .length = sizeof probe - 1},
        .changes = request->changes,
        .callback = on_response,
        .context = exchange,
    };
    /* GraphQL can be down while REST is up. The probe for REST needs no credential, and no limit counts it.
     */
    if (request->path)
        exchange->watched.probe_request =
            (struct http_request){.url = channel_url(exchange->arena, settings->api_url, "/rate_limit")};
    stall_probe_send(&exchange->channel->stall_probe, &exchange->watched);
}

static void attempt(struct exchange *exchange, const char *token)
{
    struct channel *const channel = exchange->channel;
    const char *const url = channel_url(exchange->arena, channel->settings.api_url, exchange->request.path);
    struct error error;
    if (!token && channel->settings.token)
        refuse(exchange, GITHUB_REFUSED, "this needs a GitHub App, not a personal token");
    else if (!token && !renew_jwt(channel, &error))
        refuse(exchange, GITHUB_WAIT, error.message);
    else if (!url)
        refuse(exchange, GITHUB_REFUSED, "the URL is not under github.api_url");
    else if (channel->closing)
        refuse(exchange, GITHUB_RETRY, stopping);
    else
        send_to(exchange, url, token ? token : channel->jwt.text);
}

void channel_send(struct channel *channel, const struct channel_request *request, const char *token,
                  github_callback *callback, void *context)
{
    struct arena *const arena = arena_new();
    struct exchange *const exchange = ARENA_NEW(arena, struct exchange);
    *exchange = (struct exchange){
        .arena = arena, .channel = channel, .request = *request, .callback = callback, .context = context};
    attempt(exchange, token);
    exchange->signed_at = token ? 0 : channel->jwt.signed_at;
}

void channel_close(struct channel *channel)
{
    channel->closing = true;
    stall_probe_close(&channel->stall_probe, stopping);
    while (!LIST_EMPTY(&channel->timers))
        on_timer(-1, EV_TIMEOUT, LIST_FIRST(&channel->timers));
    arena_free(channel->jwt.arena);
}
