/* A running router's listeners, for commands. A failure ends the process, unless a function says not. */
#pragma once

#include "cli/command.h"
#include "net/http.h"

#define TOKEN_VARIABLE "RJ_ROUTER_TOKEN"

/* clang-format off */
#define REMOTE_OPTIONS OPTION_CONFIG, OPTION("url", "URL", \
    "The admin listener, as http://HOST:PORT or unix:PATH, instead of admin.listen. If $RJ_ROUTER_TOKEN holds " \
    "the admin token, no configuration is read.")
/* clang-format on */

#define API_ROOT "/api/v1/"
/* How many characters of a refusal's reason are printed. */
#define LONGEST_REFUSAL 600

struct remote {
    const struct call *call;
    const char *url, *unix_socket;
    const char *token;
    const char *token_source; /* in words */
    bool *refused;            /* if not NULL, it is set by an answer that asking again would not change */
};

/* The admin listener, with its token. The command must have REMOTE_OPTIONS. Nothing is sent yet. */
struct remote remote_open(const struct call *call);
/* These have no token yet: the router that --url names, and the listener that a setting describes. */
struct remote remote_at_url(const struct call *call, const char *url);
struct remote remote_at_listener(const struct call *call, const char *setting, const char *listen);
void remote_set_token(struct remote *remote, const char *token, const char *source);

/* A GET of the whole path, or a POST if there is a body, which is JSON. */
struct http_request remote_request(const struct remote *remote, struct arena *arena, const char *path,
                                   const char *body);
/* The JSON of a response to that; or NULL, with the reason. */
json_object *remote_read(const struct remote *remote, struct arena *arena,
                         const struct http_response *response, bool is_write, struct error *error);
/* Sends and reads. On failure it prints why, and returns NULL. A timeout of 0 is the usual one. */
json_object *remote_try(const struct remote *remote, struct arena *arena, const char *path, json_object *body,
                        int64_t timeout);

/* Paths start after API_ROOT. A query is an object of strings, or NULL. */
json_object *remote_get(const struct remote *remote, const char *path, json_object *query);
json_object *remote_post(const struct remote *remote, struct arena *arena, const char *path,
                         json_object *body);

/*
 * Follows a list's pages, from the query's cursor if it has one, until the array under the key has that many
 * items or ends. Gives the first page with all the items, and with "next" if there may be more.
 */
json_object *remote_list(const struct remote *remote, const char *path, json_object *query, const char *key,
                         int64_t most);

/* The value of --limit, which the command must have, or else the usual one. */
int64_t remote_limit(const struct call *call, int64_t usual);
/* A query of those of the command's options, named with spaces between, that were given. A flag is "true". */
json_object *remote_query(const struct call *call, const char *options);
