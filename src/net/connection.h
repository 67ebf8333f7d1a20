/*
 * A server's connections: the state of each, its deadline, the memory they share, and which one goes when
 * room runs out. Private to net.
 */
#pragma once

#include <event2/http.h>
#include <sys/queue.h>

#include "net/server.h"

struct connections {
    struct event_base *base;
    const struct server_options *options;
    server_handler *handler;
    void *handler_context;
    /* What the server is told. */
    void (*refused)(struct connections *all, enum server_refusal refusal, const char *client,
                    const char *reason);
    void (*count_changed)(struct connections *all);

    TAILQ_HEAD(, connection) list; /* by when each entered its state */
    size_t count, unanswered, buffered;
    struct evhttp_request *parsed; /* on its way out of evhttp */
    bool draining;
};

/* Takes charge of whatever evhttp accepts. The first two groups of members must be set. */
void connections_start(struct connections *all, struct evhttp *http);
/* Closes the one that has waited longest on its client. False if all are held or only just heard from. */
bool connections_drop_one(struct connections *all);
/* Closes the idle ones now, and the others after their reply. A new one has a moment to begin its request. */
void connections_drain(struct connections *all);
void connections_close(struct connections *all);
