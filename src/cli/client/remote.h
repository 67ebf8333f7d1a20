/* A running router's admin API, for commands. Whatever gives false or NULL here has printed why. */
#pragma once

#include "cli/command.h"

#define TOKEN_VARIABLE "RJ_ROUTER_TOKEN"

/* clang-format off */
#define REMOTE_OPTIONS OPTION_CONFIG, {.name = "url", .value = "URL", .help = \
    "The admin listener, as http://HOST:PORT or unix:PATH, instead of admin.listen. If $RJ_ROUTER_TOKEN holds " \
    "the admin token, no configuration is read."}
/* clang-format on */

struct remote {
    const char *url, *unix_socket;
    const char *token;
    const char *token_source; /* in words */
    bool *refused;            /* if not NULL, it is set by an answer that asking again would not change */
};

/* The command must have REMOTE_OPTIONS. Nothing is sent yet. */
bool remote_open(const struct call *call, struct remote *remote);

/* Sets the remote's place alone, and prints nothing. */
bool remote_aim(struct arena *arena, const char *url, struct remote *remote, struct error *error);
/* A GET of the whole path, or a POST if there is a body. A timeout of 0 is the usual one. */
json_object *remote_exchange(const struct remote *remote, struct arena *arena, const char *path,
                             const char *body, int64_t timeout);

/* Paths start after "/api/v1/". A query is an object of strings. It, and a body, may be NULL. */
json_object *remote_get(const struct remote *remote, struct arena *arena, const char *path,
                        json_object *query);
json_object *remote_post(const struct remote *remote, struct arena *arena, const char *path,
                         json_object *body);

/*
 * Follows a list's pages, from the query's cursor if it has one, until the array under the key has that many
 * items or ends. Gives the first page with all the items, and with "next" if there may be more.
 */
json_object *remote_list(const struct remote *remote, struct arena *arena, const char *path,
                         json_object *query, const char *key, int64_t most);

/* Reads --limit, which the command must have, if it was given. */
bool remote_limit(const struct call *call, int64_t *limit);
/* A query of those of the command's options, named with spaces between, that were given. A flag is "true". */
json_object *remote_query(const struct call *call, const char *options);
