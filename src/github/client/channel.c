#include "github/client/channel.h"

#include <string.h>

#include "base/clock.h"
#include "base/metrics.h"
#include "github/client/jwt.h"
#include "post/search.h"

struct timer {
    LIST_ENTRY(timer) link;
    struct arena *arena;
    alarm_callback *callback;
    void *context;
};

static const char stopping[] = "the router is stopping";

enum {
    MOST_REDIRECTS = 3
};

int64_t channel_now(const struct channel *channel)
{
    return channel->epoch ? channel->epoch + clock_steady() : clock_now();
}

static void on_timer(void *context)
{
    struct timer *const timer = context;
    LIST_REMOVE(timer, link);
    timer->callback(timer->context);
    arena_free(timer->arena);
}

void channel_later(struct channel *channel, int64_t delay, alarm_callback *callback, void *context)
{
    struct arena *const arena = arena_new();
    struct timer *const timer =
        ARENA_MAKE(arena, struct timer, .arena = arena, .callback = callback, .context = context);
    struct alarm *const alarm = alarm_new_timer(arena, channel->base, on_timer, timer);
    LIST_INSERT_HEAD(&channel->timers, timer, link);
    if (delay)
        alarm_set(alarm, delay);
    else
        alarm_fire(alarm);
}

const char *channel_url(struct arena *arena, const char *api_url, const char *path)
{
    static struct fixed_pattern last_slash = {.source = "/\\z"}, rest_version = {.source = "(?<=/api)/v3\\z"};
    const char *const root = search_replace(arena, &last_slash, text_or(api_url, ""), "");
    if (!path)
        return text_format(arena, "%s/graphql", search_replace(arena, &rest_version, root, ""));
    if (*path == '/')
        return text_format(arena, "%s%s", root, path);
    return text_starts(path, text_format(arena, "%s/", root)) ? path : NULL;
}

static struct texts headers_for(const struct channel_request *request, const char *bearer)
{
    struct arena *const arena = request->arena;
    struct texts headers = {0};
    texts_add(arena, &headers, text_format(arena, "Authorization: Bearer %s", bearer));
    texts_add(arena, &headers, "Accept: application/vnd.github+json");
    texts_add(arena, &headers,
              request->path ? "X-GitHub-Api-Version: 2022-11-28" : "X-Github-Next-Global-ID: 1");
    if (request->body)
        texts_add(arena, &headers, "Content-Type: application/json");
    return headers;
}

static const char *permission_for(const struct channel_request *request, const struct http_response *response)
{
    if (!request->path)
        return request->permission;
    return text_equal(strrchr(request->path, '/'), "/dispatches")
               ? "Contents: write"
               : http_response_header(response, "x-accepted-github-permissions");
}

static struct github_verdict judge(struct arena *arena, const struct channel_request *request,
                                   const struct http_response *response, const struct github_answer *answer)
{
    if (response->failure)
        return (struct github_verdict){response->maybe_sent ? GITHUB_UNKNOWN : GITHUB_RETRY,
                                       text_format(arena, "no answer from GitHub: %s", response->failure), 0};
    if (answer->status / 100 == 2 && response->length && !answer->json)
        return (struct github_verdict){GITHUB_UNKNOWN,
                                       "the answer is not JSON; check github.api_url and any proxy", 0};
    return request->path ? verdict_of_rest(arena, answer) : verdict_of_graphql(arena, answer);
}

static void attempt(struct channel_request *request, const char *token, bool is_first);

/* A repository that was renamed or transferred is answered for in this way. */
static bool follow_redirect(struct channel_request *request, const struct http_response *response)
{
    const char *const location = http_response_header(response, "Location");
    if (response->status / 100 != 3 || !request->path || !location || *location == '/' ||
        request->redirects == MOST_REDIRECTS ||
        !channel_url(request->arena, request->channel->settings.api_url, location))
        return false;
    request->redirects++;
    request->path = text_copy(request->arena, location);
    attempt(request, request->token, true);
    return true;
}

static void on_response(const struct http_response *response, void *context)
{
    SCOPED_ARENA(arena);
    struct channel_request *const request = context;
    const int64_t date = http_date(response);
    if (date)
        request->channel->epoch = date - clock_steady();
    const int64_t now = channel_now(request->channel);
    if (follow_redirect(request, response))
        return;
    const struct github_answer answer = {
        .status = response->status,
        .json = json_parse(arena, response->body, response->length, &(struct error){""}),
        .retry_after = http_retry_after(response, now),
        .remaining = http_response_header(response, "x-ratelimit-remaining"),
        .reset = http_response_header(response, "x-ratelimit-reset"),
        .now = now,
        .permission = permission_for(request, response),
    };
    const struct github_verdict verdict = judge(arena, request, response, &answer);
    const struct github_reply reply = {.verdict = request->changes ? verdict : verdict_harmless(verdict),
                                       .sent = response->maybe_sent || response->status,
                                       .json = answer.json,
                                       .response = response->status ? response : NULL,
                                       .answer = answer.json ? &answer : NULL};
    metric_add(METRIC_GITHUB_REQUESTS, METRIC_LABELS(github_kind_names[reply.verdict.kind]), 1);
    metric_observe(METRIC_GITHUB_TIME, clock_steady_microseconds() - request->began);
    /* A JWT that was signed by a wrong clock is signed again: the refusal has told us GitHub's time. */
    if (response->status == 401 && request->signed_at && !jwt_is_current(request->signed_at, now))
        attempt(request, NULL, false);
    else
        request->callback(&reply, request->context);
}

static void refuse(const struct channel_request *request, enum github_kind kind, const char *cause)
{
    request->callback(&(struct github_reply){.verdict = {kind, cause, 0}}, request->context);
}

static bool renew_jwt(struct channel *channel, struct error *error)
{
    struct cached_jwt *const jwt = &channel->jwt;
    const int64_t now = channel_now(channel);
    if (jwt->text && jwt->generation == channel->generation && jwt_is_current(jwt->signed_at, now))
        return true;
    if (text_empty(channel->settings.app_id))
        return FAIL(error, "there are no credentials for GitHub; set github.app_id and its key, or a token");
    arena_free(jwt->arena);
    *jwt = (struct cached_jwt){arena_new(), NULL, now, channel->generation};
    jwt->text = jwt_sign(jwt->arena, channel->settings.private_key, channel->settings.app_id, now, error);
    return jwt->text;
}

static void send_to(struct channel_request *request, const char *url, const char *bearer)
{
    static const char probe[] = "{\"query\":\"query Probe { __typename }\"}";
    const struct github_config *const settings = &request->channel->settings;
    const struct texts headers = headers_for(request, bearer);
    request->began = clock_steady_microseconds();
    request->watched = (struct watched_request){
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
        .context = request,
    };
    /* GraphQL can be down while REST is up. REST's probe needs no credential, and no limit counts it. */
    if (request->path)
        request->watched.probe_request =
            (struct http_request){.url = channel_url(request->arena, settings->api_url, "/rate_limit")};
    stall_probe_send(&request->channel->stall_probe, &request->watched);
}

static void attempt(struct channel_request *request, const char *token, bool is_first)
{
    struct channel *const channel = request->channel;
    const char *const url = channel_url(request->arena, channel->settings.api_url, request->path);
    struct error error;
    if (!token && channel->settings.token) {
        refuse(request, GITHUB_REFUSED, "this needs a GitHub App, not a personal token");
    } else if (!token && !renew_jwt(channel, &error)) {
        refuse(request, GITHUB_WAIT, error.message);
    } else if (!url) {
        refuse(request, GITHUB_REFUSED, "the URL is not under github.api_url");
    } else if (channel->closing) {
        refuse(request, GITHUB_RETRY, stopping);
    } else {
        request->signed_at = is_first && !token ? channel->jwt.signed_at : 0;
        send_to(request, url, token ? token : channel->jwt.text);
    }
}

void channel_send(struct channel *channel, struct channel_request *request, const char *token)
{
    request->channel = channel;
    request->token = request->path ? text_copy(request->arena, token) : NULL;
    attempt(request, token, true);
}

void channel_close(struct channel *channel)
{
    channel->closing = true;
    stall_probe_close(&channel->stall_probe, stopping);
    while (!LIST_EMPTY(&channel->timers))
        on_timer(LIST_FIRST(&channel->timers));
    arena_free(channel->jwt.arena);
}
