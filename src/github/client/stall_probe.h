/*
 * Sends requests to GitHub and watches them. While one stalls, a probe asks whether GitHub answers at all, so
 * that work goes on when an outage ends, rather than a whole timeout later. Internal to this layer.
 */
#pragma once

#include <sys/queue.h>

#include "net/client.h"

struct watched_request {
    /* All that these point to must last until the callback. */
    struct http_request request;
    struct http_request probe_request; /* harmless and cheap, and fails where the request would */
    bool changes;                      /* repeating it could do harm */
    http_callback *callback;
    void *context;

    /* The rest is private. */
    TAILQ_ENTRY(watched_request) link;
    struct stall_probe *probe;
    struct http_call *call;
    int64_t began;
    bool met_outage; /* a probe failed while it was under way, or shortly before */
    bool repeats, repeated;
};

struct stall_probe {
    struct http_client *http;
    TAILQ_HEAD(, watched_request) pending; /* oldest first */
    struct alarm *alarm;
    struct http_call *call; /* the probe that is under way */
    int64_t probed_at, silent_until;
};

void stall_probe_open(struct stall_probe *probe, struct arena *arena, struct event_base *loop,
                      struct http_client *http);
/* The callback comes exactly once, and never from inside this call. */
void stall_probe_send(struct stall_probe *probe, struct watched_request *watched);
/* Calls back each request with that failure. The callbacks must not send. */
void stall_probe_close(struct stall_probe *probe, const char *failure);
