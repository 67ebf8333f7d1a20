/*
 * Calls to GitHub's API, as an App or with a personal token, on the thread of one libevent loop.
 * Arguments are copied. Each callback comes exactly once, and never from inside the call that asked for it.
 * The client finds installations and mints tokens by itself, and sends a request again only after a 401, or
 * once with a new token if it was forbidden and is no mutation. Pacing and all other retries are the
 * caller's.
 */
#pragma once

#include "github/client/types.h"

struct event_base;
struct http_client;

/* Credentials that are missing or unusable make each call GITHUB_WAIT, with the cause. */
struct github *github_new(struct event_base *base, struct http_client *http,
                          const struct github_config *settings);
/* If the credentials or the URL changed, forgets tokens, identity and all that was looked up. */
void github_configure(struct github *github, const struct github_config *settings);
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

/*
 * Asks which installation the place's repository belongs to now, as it may have been transferred. The verdict
 * is GITHUB_AGAIN if that is another, which later calls then use, or if a new token has other permissions
 * than the work had when it began, by the steady clock. False, with no callback, if there is nothing to ask.
 */
bool github_relocate(struct arena *arena, struct github *github, const struct github_place *place,
                     int64_t began, verdict_callback *callback, void *context);

/* Told our own login whenever it becomes known or changes, and always before a mutation is sent. */
void github_on_identity(struct github *github, github_identity_callback *callback, void *context);
/* Asks for the login now, unless it is known. A failure is logged, and the next mutation asks again. */
void github_identify(struct github *github);
/* NULL until it is known. Any query that selects viewer { login } makes it known too. */
const char *github_login(const struct github *github);
