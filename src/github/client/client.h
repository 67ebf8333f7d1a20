/*
 * Calls to GitHub's API, as an App or with a personal token, on the thread of one libevent loop.
 * Arguments are copied. Each callback comes exactly once, and never from inside the call that asked for it.
 * The client finds installations and mints tokens by itself, and sends a request again only after a 401.
 * Pacing and all other retries are the caller's.
 */
#pragma once

#include "github/client/verdict.h"

struct event_base;
struct github;
struct http_client;
struct http_response;

struct github_settings {
    const char *api_url;
    const char *app_id, *private_key; /* the key in PEM */
    const char *token;                /* a personal token; if set, the App is not used */
    int64_t timeout;                  /* for each request */
    size_t max_response;
};

/* Whose token a call uses. With installation 0, or one that is gone, it is found by the repository. */
struct github_place {
    int64_t installation;
    const char *repository; /* owner/name */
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

/* Credentials that are missing or unusable make each call GITHUB_WAIT, with the cause. */
struct github *github_new(struct event_base *base, struct http_client *http,
                          const struct github_settings *settings);
/* If the credentials or the URL changed, forgets tokens, identity and all that was looked up. */
void github_configure(struct github *github, const struct github_settings *settings);
/*
 * Calls back all that is pending, before it returns: GITHUB_UNKNOWN for a change that is on its way, else
 * GITHUB_RETRY. Call it before freeing the HTTP client and the loop, and not from a callback.
 */
void github_free(struct github *github);

/* A query's variables, starting with the "owner" and "name" of the repository. */
json_object *github_variables(struct arena *arena, const char *repository);
/* variables may be NULL. A mutation's document has the word "mutation" at the start of a line. */
void github_graphql(struct github *github, const struct github_place *place, const char *query,
                    json_object *variables, github_callback *callback, void *context);
/*
 * A NULL place calls as the App itself. path starts with "/", or is a URL under api_url, as a Link header
 * gives it; any other is refused. body may be NULL.
 */
void github_rest(struct github *github, const struct github_place *place, const char *method,
                 const char *path, json_object *body, github_callback *callback, void *context);

/* Told our own login whenever it becomes known or changes, and always before a mutation is sent. */
void github_on_identity(struct github *github, github_identity_callback *callback, void *context);
/* Asks for the login now, unless it is known. A failure is logged, and the next mutation asks again. */
void github_identify(struct github *github);
/* NULL until it is known. Any query that selects viewer { login } makes it known too. */
const char *github_login(const struct github *github);
