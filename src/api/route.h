/* A route describes itself once: who may call it, what it takes, and on which thread it does its work. */
#pragma once

#include "daemon/daemon.h"
#include "daemon/round.h"

enum access {
    ACCESS_ANYONE,
    ACCESS_OPERATOR,
    ACCESS_AGENT, /* such a route reads the body itself, and has no input */
};

struct api_call;

/* It has exactly one of the three functions. */
struct route {
    const char *method;
    const char *path; /* each "*" stands for one segment */
    enum access access;
    const char *parameters; /* the names that it takes from the query, joined by spaces; or NULL */
    /* In a transaction, on a store's thread. Each fills in the result or calls api_refuse. */
    void (*read)(struct round *round, struct api_call *call);
    void (*write)(struct round *round, struct api_call *call);
    /* On the loop's thread. It must end the call, now or later. */
    void (*start)(struct api_call *call);
};

/* Ends in a zeroed row. */
extern const struct route routes[];

struct api_call {
    struct arena *arena;
    struct daemon *daemon;
    struct request *request; /* for the loop's thread only */
    const struct route *route;
    struct texts operands; /* the path's segments that stand for a "*", as sent */
    json_object *input;    /* an object: the JSON body, and the query's parameters as strings */
    int status;
    json_object *result;       /* starts as an empty object */
    const struct agent *agent; /* with ACCESS_AGENT, the caller; of the config in force at the start */
};

/* Makes the result {"status": "refused", "reason": ...}. */
PRINTF_LIKE(3) void api_refuse(struct api_call *call, int status, const char *format, ...);
/* These end the call. The second runs one of the route's transactions first. */
void api_reply(struct api_call *call);
void api_transact(struct api_call *call);
/* Ends a call after a transaction of its own. failure is NULL if that was committed. */
void api_conclude(struct api_call *call, const struct error *failure);
/* Ends a call whose request has had a reply of another kind. */
void api_forget(struct api_call *call);
