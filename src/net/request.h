/*
 * One request that a server has read whole. It lives, with all that these functions give, until its one
 * reply, which is safe even if the client has gone. Only the loop's thread may call them, but any thread may
 * read the bytes that they gave.
 */
#pragma once

#include "base/json.h"

struct request {
    struct arena *arena;
    const char *method; /* in capitals */
    const char *path;   /* as sent, not decoded, without the query */
    const char *body;   /* never NULL, and followed by a NUL */
    size_t length;

    /* The rest is private. */
    struct evhttp_request *http;
    const char *client;
    int socket;
    void (*replying)(void *); /* NULL once its connection has closed */
    void *context;
};

/* The first value under that name, URL-decoded, or NULL. A value holding a NUL counts as absent. */
const char *request_query(struct request *request, const char *name);
/* The first value under that name, in any letter case, or NULL. */
const char *request_header(const struct request *request, const char *name);
/* A field of a form-encoded body, decoded and followed by a NUL, or NULL. length may be NULL. */
const char *request_form_field(struct request *request, const char *name, size_t *length);
/*
 * The peer's IP address, or "unix". If that is among the proxies (see base/subnet.h), the last address in
 * X-Forwarded-For that is not, since what stands before it is the client's own claim.
 */
const char *request_client(struct request *request, const struct texts *proxies);
/* Whether the client has hung up, or at least closed its own side. */
bool request_is_abandoned(const struct request *request);

/* Adds a header to the coming reply. A value holding a line break is left out. */
void request_add_header(struct request *request, const char *name, const char *value);
/* Each copies what it is given, and ends the request. content_type may be NULL for an empty body. */
void request_reply(struct request *request, int status, const char *content_type, const char *body,
                   size_t length);
void request_reply_json(struct request *request, int status, json_object *json);
/* {"status": word, "reason": reason} */
void request_reply_reason(struct request *request, int status, const char *word, const char *reason);

/* The rest is for the server alone. */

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
