/*
 * Single requests to GitHub with a given credential, and timers. It knows all that is pending, so closing can
 * end it. No callback comes from inside the call that asked for it. Internal to this layer.
 */
#pragma once

#include <sys/queue.h>

#include "github/client/client.h"
#include "github/client/stall_probe.h"

struct channel {
    struct event_base *base;
    struct flights flights;
    struct github_settings settings;
    /* Rises when the credentials or the URL change. What was learned in an earlier one no longer holds. */
    int64_t generation;
    int64_t skew; /* how far GitHub's clock is ahead of ours */
    bool closing;
    LIST_HEAD(, pending) timers;
};

struct channel_request {
    const char *method;
    const char *path; /* as github_rest takes it; NULL for GraphQL */
    const char *body; /* JSON, or NULL; it must last until the callback */
    bool changes;     /* repeating it could do harm */
};

void channel_send(struct channel *channel, const struct channel_request *request, const char *bearer,
                  github_callback *callback, void *context);
/* Answers with a verdict of our own, sending nothing. */
void channel_answer(struct channel *channel, struct github_verdict verdict, github_callback *callback,
                    void *context);
void channel_later(struct channel *channel, int64_t delay, void (*callback)(void *context), void *context);
/* Calls back all that is pending, and whatever those callbacks ask for. */
void channel_close(struct channel *channel);

/* By GitHub's clock. */
int64_t channel_now(const struct channel *channel);
/* The URL for a request's path, or NULL if it lies outside the API. Pure. */
const char *channel_url(struct arena *arena, const char *api_url, const char *path);
