/* The values that pass between the client and its callers. */
#pragma once

#include "config/settings.h"
#include "github/client/verdict.h"
#include "net/http.h"

struct github;

/* Whose token a call uses. With installation 0, or one that is gone, it is found by the repository. */
struct github_place {
    int64_t installation;
    const char *repository; /* owner/name */
    /* Where they are known, these keep a look-up from following the name to another repository. */
    int64_t id;
    const char *node_id;
    const char *permission; /* to be named if GitHub forbids a GraphQL request; may be NULL */
};

/* Lives until the callback returns. */
struct github_reply {
    struct github_verdict verdict; /* never GITHUB_UNKNOWN for a query or a GET */
    bool sent;                     /* the request itself may have reached GitHub */
    json_object *json;             /* the whole body, perhaps with partial data beside errors; or NULL */
    const struct http_response *response; /* NULL if GitHub did not answer the request itself */
    const struct github_answer *answer;   /* for verdict_of_field; NULL if json is */
};

typedef void github_callback(const struct github_reply *reply, void *context);
/* login is in the form that webhooks use: "slug[bot]", or the user's. */
typedef void github_identity_callback(const char *login, void *context);

struct budget {
    const char *owner; /* in lower case; NULL for a personal token, which has one budget for all owners */
    bool is_graphql;   /* REST has an allowance of its own */
    int64_t remaining, limit;
    int64_t resets_at; /* by our clock; 0 once that has passed, and the budget is whole again */
};

NAMED_ARRAY(budgets, struct budget);
