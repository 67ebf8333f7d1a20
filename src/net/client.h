/*
 * Outgoing HTTP, by libcurl on a libevent loop. Only http and https; redirects are not followed; connections
 * are kept, but a request is never sent twice. A client belongs to its loop's thread.
 */
#pragma once

#include "base/texts.h"

struct event_base;
struct http_client;

/* Sending copies all of this. */
struct http_request {
    const char *method; /* NULL: POST if there is a body, else GET */
    const char *url;
    struct texts headers; /* each "Name: value" */
    const char *body;
    size_t length;
    int64_t timeout;         /* for the whole exchange; 0 means 30 seconds */
    size_t max_response;     /* a longer body is a failure; 0 means 16 MiB */
    const char *unix_socket; /* if set, connect here instead of to the URL's host */
};

struct http_response {
    int status;       /* 0 if none came; an answer that broke off has both a status and a failure */
    const char *body; /* never NULL, followed by a NUL; empty after a failure */
    size_t length;
    struct texts headers;
    const char *failure; /* why there is no whole answer, or NULL */
    bool maybe_sent;     /* false only if certainly no byte of the request left */
};

/* The response lives until the callback returns. The callback may send, but must not free the client. */
typedef void http_callback(const struct http_response *response, void *context);

struct http_client *http_client_new(struct event_base *base);
/* Calls back each pending request with a failure, and likewise any that those callbacks send. Takes NULL. */
void http_client_free(struct http_client *client);

/* The callback comes exactly once, and never from inside this call. */
void http_send(struct http_client *client, const struct http_request *request, http_callback *callback,
               void *context);
/* Sends and waits, for commands. The response is in the arena. False if it has a failure. */
bool http_fetch(struct arena *arena, const struct http_request *request, struct http_response *response);

/* The first value under that name, in any letter case, or NULL. */
const char *http_response_header(const struct http_response *response, const char *name);
/* How long Retry-After (seconds or a date) says to wait from now; 0 if it is absent, unreadable or past. */
int64_t http_retry_after(const struct http_response *response, int64_t now);

/* For a path segment or a query value. */
char *http_escape(struct arena *arena, const char *text);
/* Whether the URL's host is localhost, in 127.0.0.0/8 or ::1. */
bool http_is_loopback(const char *url);
