/* A route describes itself once: who may call it, what it takes, and on which thread it does its work. */
#pragma once

#include "base/clock.h"
#include "base/log.h"
#include "outbox/inbox.h"
#include "outbox/sender.h"

/* The parts of the router that the admin listener works with. */
struct api {
    struct arena *arena;
    struct event_base *loop;
    struct workers *workers;
    struct sender *sender;
    struct inboxes *inboxes;
    const struct route *const *route_tables; /* ends in NULL, and each table in a zeroed row */
    bool dry_run;
    int64_t started_at;
    const char *made_token; /* counts while the configuration names none */
};

enum access {
    ACCESS_ANYONE,
    ACCESS_OPERATOR,
    ACCESS_AGENT, /* such a route reads the body itself, and has no input */
};

/* What an operator asks for an event, a handoff or an effect. */
enum order {
    ORDER_NONE,
    ORDER_RETRY, /* a handoff is offered again */
    ORDER_DROP,  /* a handoff is cancelled */
    ORDER_REASSIGN,
    ORDER_RESOLVE,
};

struct api_call;
/* In a transaction, on a store's thread. It fills in the result or calls api_refuse. */
typedef void api_step(struct transaction *tx, struct api_call *call);

/* With start, it goes on to its read or write by api_transact, if it has one. */
struct route {
    const char *method;
    const char *path; /* each "*" stands for one segment */
    enum access access;
    const char *parameters; /* the names that it takes from the query, joined by spaces; or NULL */
    api_step *read, *write;
    void (*start)(struct api_call *call); /* on the loop's thread. It must end the call, now or later */
    enum order order;
};

struct api_call {
    struct arena *arena;
    const struct api *api;
    const struct config *config; /* as at the start */
    struct request *request;     /* for the loop's thread only */
    const struct route *route;
    struct texts operands; /* the path's segments that stand for a "*", as sent */
    json_object *input;    /* an object: the JSON body, and the query's parameters as strings */
    int status;
    json_object *result;       /* starts as an empty object */
    const struct agent *agent; /* with ACCESS_AGENT, the caller */
    struct error late_failure; /* of what followed the commit; else empty */
    void *context;             /* the route's own */
};

/* Makes the result {"status": "refused", "reason": ...}, and gives false. */
PRINTF_LIKE(3) bool api_refuse(struct api_call *call, int status, const char *format, ...);
/* These end the call. The second runs the route's transaction first. */
void api_reply(struct api_call *call);
void api_transact(struct api_call *call);
/* Ends a call whose request has had a reply of another kind. */
void api_forget(struct api_call *call);
