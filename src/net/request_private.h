/* What a connection does with its request. Private to net. */
#pragma once

#include <event2/http.h>

#include "net/request.h"

/* The evhttp_cmd_type bits of the methods that reach a handler. */
uint16_t request_methods(void);
/* Why another reader, such as a proxy, might see this request end elsewhere than evhttp did; or NULL. */
const char *request_framing_fault(struct evhttp_request *http);
/* replying(context) is called just before the reply goes to evhttp. */
struct request *request_new(struct evhttp_request *http, const char *client, int socket,
                            void (*replying)(void *), void *context);
/* Lets the request outlive its connection. Its reply then goes nowhere. */
void request_orphan(struct request *request);
json_object *request_reason(struct arena *arena, const char *word, const char *reason);
