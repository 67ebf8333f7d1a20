/*
 * The requests that are on their way to GitHub. Beside one that stalls, a probe asks whether GitHub answers
 * at all, so that the end of an outage is not missed for a whole timeout. Internal to this layer.
 */
#pragma once

#include <sys/queue.h>

#include "net/client.h"

struct flight {
    /* All that these point to must last until the callback. */
    struct http_request request;
    struct http_request probe; /* harmless and cheap, and fails where the request would */
    bool changes;              /* repeating it could do harm */
    http_callback *callback;
    void *context;

    /* The rest is private. */
    TAILQ_ENTRY(flight) link;
    struct flights *flights;
    struct http_call *call;
    int64_t began;
    bool met_outage, repeats, repeated;
};

struct flights {
    struct http_client *http;
    TAILQ_HEAD(, flight) all; /* oldest first */
    struct alarm *alarm;
    struct http_call *probe;
    int64_t probed_at, silent_until;
};

void flights_open(struct flights *flights, struct arena *arena, struct event_base *loop,
                  struct http_client *http);
/* The callback comes exactly once, and never from inside this call. */
void flights_send(struct flights *flights, struct flight *flight);
/* Calls back each flight with that failure. The callbacks must not send. */
void flights_close(struct flights *flights, const char *failure);
