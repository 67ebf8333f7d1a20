/*
 * An HTTP listener, by evhttp, with limits on sizes, time and connections. When room runs out it drops an
 * idle or unfinished connection, never a request that the handler holds. All calls belong to the loop's
 * thread. Making a server ignores SIGPIPE for the process, and lifts its soft limit on open files.
 */
#pragma once

#include "net/request.h"

struct event_base;
struct server;

/* What the server turned away without asking the handler. */
enum server_refusal {
    SERVER_MALFORMED, /* not HTTP that we can read, or headers past max_headers */
    SERVER_TOO_LARGE, /* a body past max_body */
    SERVER_TOO_SLOW,  /* past request_timeout */
    SERVER_CROWDED,   /* dropped to make room for a connection or for bytes */
    SERVER_REFUSAL_COUNT,
};
extern const char *const server_refusal_names[];

/* The server copies these. A limit left at 0 takes the default beside it. A time may be UNLIMITED. */
struct server_options {
    const char *name;        /* for messages: "webhook" */
    const char *listen;      /* see net/address.h; a socket passed under that name takes its place */
    size_t max_body;         /* 4 MiB */
    size_t max_headers;      /* 32 KiB */
    size_t max_connections;  /* 1024, and at most a third of the process's open files */
    size_t max_buffered;     /* 64 MiB, of all requests being read or held; at least one whole request */
    int64_t request_timeout; /* 10 s, from a request's first byte to its last */
    int64_t idle_timeout;    /* 75 s between requests, and for the client to take a reply */
    /* Optional, for counting; gets the handler's context. The server logs refusals itself, sparingly. */
    void (*refused)(enum server_refusal refusal, void *context);
};

/* Must reply exactly once, now or later. */
typedef void server_handler(struct request *request, void *context);

struct server *server_new(struct event_base *base, const struct server_options *options,
                          server_handler *handler, void *context, struct error *error);
/* As bound, so with the real port. */
const char *server_address(const struct server *server);
/* Closes the listener and idle connections. The others, new ones too, close after their reply. */
void server_stop_accepting(struct server *server);
/* New connections, requests being read or held, and replies not yet flushed: a drain is over at 0. */
size_t server_unanswered(const struct server *server);
/* Closes every connection. Held requests stay valid until their reply. Takes NULL. Not from a handler. */
void server_free(struct server *server);
