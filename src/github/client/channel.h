/*
 * Single requests to GitHub, and timers. It knows all that is pending, so closing can end it. No callback
 * comes from inside the call that asked for it. Internal to this layer.
 */
#pragma once

#include "github/client/stall_probe.h"
#include "github/client/types.h"

struct channel {
    struct event_base *base;
    struct stall_probe stall_probe;
    struct github_config settings;
    /* Rises when the credentials or the URL change. What was learned in an earlier one no longer holds. */
    int64_t generation;
    int64_t skew; /* how far GitHub's clock is ahead of ours */
    bool closing;
    LIST_HEAD(, timer) timers;
    struct cached_jwt {
        struct arena *arena;
        const char *text;
        int64_t signed_at, generation;
    } jwt;
};

/* Its strings must last until the callback. */
struct channel_request {
    const char *method;
    const char *path; /* as github_rest takes it; NULL for GraphQL */
    const char *body; /* JSON, or NULL */
    bool changes;     /* repeating it could do harm */
};

/* With a NULL token it is sent as the App itself, with a JWT that follows GitHub's clock. */
void channel_send(struct channel *channel, const struct channel_request *request, const char *token,
                  github_callback *callback, void *context);
void channel_later(struct channel *channel, int64_t delay, void (*callback)(void *context), void *context);
/* Calls back all that is pending, and whatever those callbacks ask for. */
void channel_close(struct channel *channel);

/* The URL for a request's path, or NULL if it lies outside the API. Pure. */
const char *channel_url(struct arena *arena, const char *api_url, const char *path);
