/*
 * An HTTP listener, by evhttp, with limits on sizes, time and connections. When room runs out it drops an
 * idle or unfinished connection, never a request that the handler holds. All calls belong to the loop's
 * thread. Making a server ignores SIGPIPE for the process, and lifts its soft limit on open files.
 */
#pragma once

#include "net/request.h"

struct event_base;
struct server;

/* The server copies these, but not the name. */
struct server_options {
    const char *name;   /* for messages: "webhook" */
    const char *listen; /* see net/address.h; a socket passed under that name takes its place */
    size_t max_body, max_headers;
    size_t max_connections;  /* lowered to a third of the process's open files */
    size_t max_buffered;     /* of all requests being read or held; raised to one whole request */
    int64_t request_timeout; /* from a request's first byte to its last */
    int64_t idle_timeout;    /* between requests, and for the client to take a reply */
    bool counts_refusals;    /* in METRIC_REFUSALS. It logs them in any case, sparingly. */
};

/* Must reply exactly once, now or later. */
typedef void server_handler(struct request *request, void *context);

struct server *server_new(struct event_base *base, const struct server_options *options,
                          server_handler *handler, void *context, struct error *error);
/* As bound, so with the real port. */
const char *server_address(const struct server *server);
size_t server_max_connections(const struct server *server);
/* Closes the listener and idle connections. The others, new ones too, close after their reply. */
void server_stop_accepting(struct server *server);
/* Whether no connection is new, and each request has had its whole reply. */
bool server_is_drained(const struct server *server);
/* Closes every connection. Held requests stay valid until their reply. Not from a handler. */
void server_free(struct server *server);
