#include "github/client/channel.h"

#include <event2/event.h>
#include <string.h>

#include "base/clock.h"
#include "base/metrics.h"

/* A request or a timer. */
struct pending {
    LIST_ENTRY(pending) link;
    struct arena *arena;
    struct channel *channel;
    void *context;

    struct event *timer;
    void (*on_time)(void *context);

    github_callback *on_reply;
    struct github_verdict own_verdict;
    const char *permission;
    struct flight flight;
    bool graphql;
    int64_t began; /* by the steady clock */
};

static const char stopping[] = "the router is stopping";

static struct pending *pending_new(struct channel *channel, void *context)
{
    struct arena *const arena = arena_new();
    struct pending *const pending = ARENA_NEW(arena, struct pending);
    *pending = (struct pending){.arena = arena, .channel = channel, .context = context};
    return pending;
}

static void hand_over(const struct pending *pending, struct github_reply reply)
{
    if (!pending->flight.changes)
        reply.verdict = verdict_harmless(reply.verdict);
    pending->on_reply(&reply, pending->context);
}

static void on_timer(evutil_socket_t socket UNUSED, short events UNUSED, void *context)
{
    struct pending *const pending = context;
    event_free(pending->timer);
    LIST_REMOVE(pending, link);
    if (pending->on_time)
        pending->on_time(pending->context);
    else
        hand_over(pending, (struct github_reply){.verdict = pending->own_verdict});
    arena_free(pending->arena);
}

static void start_timer(struct pending *pending, int64_t delay)
{
    pending->timer = memory_checked(evtimer_new(pending->channel->base, on_timer, pending));
    LIST_INSERT_HEAD(&pending->channel->timers, pending, link);
    if (delay)
        evtimer_add(pending->timer, (&(struct timeval){delay / SECOND, delay % SECOND * 1000}));
    else
        event_active(pending->timer, EV_TIMEOUT, 0);
}

void channel_later(struct channel *channel, int64_t delay, void (*callback)(void *context), void *context)
{
    struct pending *const pending = pending_new(channel, context);
    pending->on_time = callback;
    start_timer(pending, delay);
}

void channel_answer(struct channel *channel, struct github_verdict verdict, github_callback *callback,
                    void *context)
{
    struct pending *const pending = pending_new(channel, context);
    pending->on_reply = callback;
    pending->own_verdict = verdict_copy(pending->arena, verdict);
    start_timer(pending, 0);
}

int64_t channel_now(const struct channel *channel)
{
    return clock_now() + channel->skew;
}

static void read_clock(struct channel *channel, const struct http_response *response)
{
    const int64_t date = http_date(response);
    if (date)
        channel->skew = date - clock_now();
}

static struct github_answer read_answer(const struct pending *pending, const struct http_response *response)
{
    struct error ignored;
    const int64_t now = channel_now(pending->channel);
    return (struct github_answer){
        .status = response->status,
        .json = json_parse(pending->arena, response->body, response->length, &ignored),
        .retry_after = http_retry_after(response, now),
        .remaining = http_response_header(response, "x-ratelimit-remaining"),
        .reset = http_response_header(response, "x-ratelimit-reset"),
        .now = now,
        .permission =
            text_or(pending->permission, http_response_header(response, "x-accepted-github-permissions")),
    };
}

static struct github_verdict judge(const struct pending *pending, const struct http_response *response,
                                   const struct github_answer *answer)
{
    struct arena *const arena = pending->arena;
    if (response->failure)
        return (struct github_verdict){response->maybe_sent ? GITHUB_UNKNOWN : GITHUB_RETRY,
                                       text_format(arena, "no answer from GitHub: %s", response->failure), 0};
    if (answer->status / 100 == 2 && response->length && !answer->json)
        return (struct github_verdict){GITHUB_UNKNOWN,
                                       "the answer is not JSON; check github.api_url and any proxy", 0};
    return pending->graphql ? verdict_of_graphql(arena, answer) : verdict_of_rest(arena, answer);
}

static void count(const struct pending *pending, struct github_verdict verdict)
{
    const enum github_kind kind = pending->flight.changes ? verdict.kind : verdict_harmless(verdict).kind;
    metric_add(METRIC_GITHUB_REQUESTS, METRIC_LABELS(github_kind_names[kind]), 1);
    metric_observe(METRIC_GITHUB_TIME, clock_steady_microseconds() - pending->began);
}

static void on_response(const struct http_response *response, void *context)
{
    struct pending *const pending = context;
    read_clock(pending->channel, response);
    const struct github_answer answer = read_answer(pending, response);
    const struct github_verdict verdict = judge(pending, response, &answer);
    count(pending, verdict);
    hand_over(pending, (struct github_reply){.verdict = verdict,
                                             .sent = response->maybe_sent || response->status,
                                             .json = answer.json,
                                             .response = response->status ? response : NULL,
                                             .answer = answer.json ? &answer : NULL});
    arena_free(pending->arena);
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

static const char *permission_for(const struct channel_request *request)
{
    if (!request->path)
        return "Discussions: write";
    return text_equal(strrchr(request->path, '/'), "/dispatches") ? "Contents: write" : NULL;
}

/* GraphQL can be down by itself. A REST probe needs no credential, and no limit counts it. */
static struct http_request probe_for(const struct pending *pending)
{
    static const char query[] = "{\"query\":\"query Probe { __typename }\"}";
    const struct http_request *const request = &pending->flight.request;
    if (pending->graphql)
        return (struct http_request){
            .url = request->url, .headers = request->headers, .body = query, .length = sizeof query - 1};
    return (struct http_request){
        .url = channel_url(pending->arena, pending->channel->settings.api_url, "/rate_limit")};
}

void channel_send(struct channel *channel, const struct channel_request *request, const char *bearer,
                  github_callback *callback, void *context)
{
    static const struct github_verdict closing = {GITHUB_RETRY, stopping, 0};
    static const struct github_verdict foreign = {GITHUB_REFUSED, "the URL is not under github.api_url", 0};
    SCOPED_ARENA(arena);
    const char *const url = channel_url(arena, channel->settings.api_url, request->path);
    if (channel->closing || !url) {
        channel_answer(channel, url ? closing : foreign, callback, context);
        return;
    }
    struct pending *const pending = pending_new(channel, context);
    pending->on_reply = callback;
    pending->began = clock_steady_microseconds();
    pending->graphql = !request->path;
    pending->permission = permission_for(request);
    pending->flight =
        (struct flight){.changes = request->changes, .callback = on_response, .context = pending};
    pending->flight.request = (struct http_request){.method = request->method,
                                                    .url = text_copy(pending->arena, url),
                                                    .headers = headers_for(pending->arena, request, bearer),
                                                    .body = request->body,
                                                    .length = request->body ? strlen(request->body) : 0,
                                                    .timeout = channel->settings.timeout,
                                                    .max_response = channel->settings.max_response};
    pending->flight.probe = probe_for(pending);
    flights_send(&channel->flights, &pending->flight);
}

void channel_close(struct channel *channel)
{
    channel->closing = true;
    flights_close(&channel->flights, stopping);
    while (!LIST_EMPTY(&channel->timers))
        on_timer(-1, EV_TIMEOUT, LIST_FIRST(&channel->timers));
}
