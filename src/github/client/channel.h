/* Single requests to GitHub, and timers. Closing ends all that is pending. Internal to this layer. */
#pragma once

#include "github/client/stall_probe.h"
#include "github/client/types.h"
#include "net/alarm.h"

struct channel {
    struct event_base *base;
    struct stall_probe stall_probe;
    struct github_config settings;
    /* Rises when the credentials or the URL change. What was learned in an earlier one no longer holds. */
    int64_t generation;
    int64_t epoch; /* GitHub's time when the steady clock showed 0; 0 until it has answered */
    bool closing;
    LIST_HEAD(, timer) timers;
    struct cached_jwt {
        struct arena *arena;
        const char *text;
        int64_t signed_at, generation;
    } jwt;
};

/* It, and all that it points to, must last until the callback, which may free it or send it again. */
struct channel_request {
    struct arena *arena;
    const char *method;
    const char *path; /* as github_rest takes it; NULL for GraphQL */
    const char *body; /* JSON, or NULL */
    bool changes;     /* repeating it could do harm */
    github_callback *callback;
    void *context;
    const char *permission; /* as a place has it */

    /* The rest is private. */
    struct channel *channel;
    struct watched_request watched;
    int64_t signed_at; /* of its JWT, on the first attempt only */
    const char *token;
    int redirects;
    int64_t began; /* by the steady clock */
};

/*
 * With a NULL token it is sent as the App itself, with a JWT that follows GitHub's clock. A request that
 * cannot be sent is called back at once. REST's redirects are followed as long as they stay under the API's
 * URL.
 */
void channel_send(struct channel *channel, struct channel_request *request, const char *token);
/* By GitHub's clock, whatever has been done to ours. */
int64_t channel_now(const struct channel *channel);
void channel_later(struct channel *channel, int64_t delay, alarm_callback *callback, void *context);
/* Calls back all that is pending, and whatever those callbacks ask for. */
void channel_close(struct channel *channel);

/* The URL for a request's path, or NULL if it lies outside the API. Pure. */
const char *channel_url(struct arena *arena, const char *api_url, const char *path);
