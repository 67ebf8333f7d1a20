/*
 * Outgoing HTTP, by libcurl on a libevent loop. Only http and https; redirects are not followed; connections
 * are kept, but only a GET or HEAD is ever sent again when one dies. A client belongs to its loop's thread.
 */
#pragma once

#include "net/http.h"

struct event_base;
struct http_call;
struct http_client;

/* The response lives until the callback returns. The callback may send, but must not free the client. */
typedef void http_callback(const struct http_response *response, void *context);

struct http_client *http_client_new(struct event_base *base);
/* Calls back each pending request with a failure, and likewise any that those callbacks send. Takes NULL. */
void http_client_free(struct http_client *client);

/* The callback comes exactly once, and never from inside this call. */
struct http_call *http_send(struct http_client *client, const struct http_request *request,
                            http_callback *callback, void *context);
/* Ends a call that has not been called back, and calls it back with that failure before returning. */
void http_abort(struct http_call *call, const char *failure);
/* Sends and waits, for commands. The response is in the arena. False if it has a failure. */
bool http_fetch(struct arena *arena, const struct http_request *request, struct http_response *response);
