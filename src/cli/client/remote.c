#include "cli/client/remote.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "api/input.h"
#include "api/token.h"
#include "net/address.h"
#include "net/client.h"

enum {
    LONGEST_REASON = 600
};

static bool aim_at_listener(struct arena *arena, const char *listen, struct remote *remote,
                            struct error *error)
{
    struct address address;
    if (!address_parse(arena, listen, &address, error))
        return false;
    if (!address.unix_socket && !address.port)
        return FAIL(error, "admin.listen leaves the port open; say where the router is with --url");
    remote->url = address_url(arena, &address);
    remote->unix_socket = address.unix_socket;
    return true;
}

bool remote_aim(struct arena *arena, const char *url, struct remote *remote, struct error *error)
{
    if (text_starts(url, "unix:"))
        return aim_at_listener(arena, url, remote, error);
    if (!text_starts(url, "http://") && !text_starts(url, "https://"))
        return FAIL(error, "--url must start with http://, https:// or unix:");
    remote->url = text_slice(arena, url, strlen(url) - (url[strlen(url) - 1] == '/'));
    return true;
}

static bool find_token(struct arena *arena, const struct config *config, struct remote *remote,
                       struct error *error)
{
    if (config->admin.tokens.count) {
        remote->token = text_copy(arena, config->admin.tokens.items[0]);
        remote->token_source = text_format(arena, "the admin token of %s", config->path);
        return true;
    }
    remote->token_source = text_format(arena, "the token in %s", token_path(arena, config));
    return (remote->token = token_read(arena, config, false, error)) ||
           FAIL(error, "no admin token: %s; \"serve\" makes that file, or set $" TOKEN_VARIABLE,
                error->message);
}

static bool fill_from_config(const struct call *call, struct remote *remote, struct error *error)
{
    /* A router runs on after a bad edit, which is just when it is asked how it is doing. */
    struct problems problems = {0};
    const struct config *const config = config_load_contact(
        call->arena, call_config_path(call), remote->token ? CONFIG_RULES_ONLY : CONFIG_NO_GITHUB, &problems);
    if (problems_count_errors(&problems))
        problems_print(stderr, &problems);
    if (!config)
        return FAIL(error, "a running router keeps its last good configuration. Name a readable one with -c, "
                           "or reach the router with --url and $" TOKEN_VARIABLE);
    const bool filled = (remote->url || aim_at_listener(call->arena, config->admin.listen, remote, error)) &&
                        (remote->token || find_token(call->arena, config, remote, error));
    config_release(config);
    return filled;
}

bool remote_open(const struct call *call, struct remote *remote)
{
    const char *const url = call_option(call, "url");
    *remote =
        (struct remote){.token = text_or(text_trim(call->arena, text_or(getenv(TOKEN_VARIABLE), "")), NULL),
                        .token_source = "$" TOKEN_VARIABLE};
    struct error error;
    if ((url && !remote_aim(call->arena, url, remote, &error)) ||
        (!(url && remote->token) && !fill_from_config(call, remote, &error)))
        print_failure("%s", error.message);
    else if (strpbrk(remote->token, "\r\n"))
        print_failure("%s has several lines", remote->token_source);
    else
        return true;
    return false;
}

json_object *remote_exchange(const struct remote *remote, struct arena *arena, const char *path,
                             const char *body, int64_t timeout)
{
    const char *const place = text_or(remote->unix_socket, remote->url);
    struct http_request request = {.url = text_format(arena, "%s%s", remote->url, path),
                                   .timeout = timeout,
                                   .unix_socket = remote->unix_socket,
                                   .body = body,
                                   .length = body ? strlen(body) : 0};
    texts_add(arena, &request.headers, text_format(arena, "Authorization: Bearer %s", remote->token));
    if (body)
        texts_add(arena, &request.headers, "Content-Type: application/json");
    struct http_response response;
    if (!http_fetch(arena, &request, &response)) {
        print_failure("no answer from %s: %s; %s", place, response.failure,
                      body && response.maybe_sent ? "the router may have done it all the same"
                                                  : "is \"" PACKAGE_NAME " serve\" running there?");
        return NULL;
    }
    struct error ignored;
    json_object *const answer = json_parse(arena, response.body, response.length, &ignored);
    const char *const reason = json_string_at(answer, "reason");
    if (response.status == 200 && json_object_is_type(answer, json_type_object))
        return answer;
    if (remote->refused)
        *remote->refused = response.status < 500 && response.status != 408 && response.status != 429;
    if (response.status == 401)
        print_failure("%s does not accept %s", place, remote->token_source);
    else if (reason)
        print_failure("%s", text_shorten(arena, reason, LONGEST_REASON));
    else
        print_failure("%s answered %d, and not as the router's admin listener does", place, response.status);
    return NULL;
}

static json_object *exchange(const struct remote *remote, struct arena *arena, const char *path,
                             const char *body)
{
    return remote_exchange(remote, arena, text_format(arena, "/api/v1/%s", path), body, 0);
}

json_object *remote_get(const struct remote *remote, struct arena *arena, const char *path,
                        json_object *query)
{
    struct texts pairs = {0};
    if (query) {
        json_object_object_foreach (query, name, value)
            texts_add(arena, &pairs,
                      text_format(arena, "%s=%s", name, http_escape(arena, json_object_get_string(value))));
    }
    return exchange(remote, arena,
                    pairs.count ? text_format(arena, "%s?%s", path, texts_join(arena, &pairs, "&")) : path,
                    NULL);
}

json_object *remote_post(const struct remote *remote, struct arena *arena, const char *path,
                         json_object *body)
{
    return exchange(remote, arena, path, body ? json_print(arena, body) : "{}");
}

static void set_string(json_object *object, const char *key, const char *value)
{
    json_object_object_del(object, key);
    json_put_string(object, key, value);
}

json_object *remote_list(const struct remote *remote, struct arena *arena, const char *path,
                         json_object *query, const char *key, int64_t most)
{
    json_object *first = NULL;
    query = query ? query : json_new_object(arena);
    for (int64_t count = 0;;) {
        set_string(query, "limit", text_number(arena, MIN(most - count, PAGE_LARGEST)));
        json_object *const page = remote_get(remote, arena, path, query);
        if (!page)
            return NULL;
        if (first)
            print_progress("");
        const char *const next = text_copy(arena, json_string_at(page, "next"));
        if (!json_object_is_type(json_at(page, key), json_type_array) ||
            (next && text_equal(next, json_string_at(query, "cursor")))) {
            print_failure("the answer is not a page of %s", key);
            return NULL;
        }
        count += (int64_t)json_length(json_at(page, key));
        if (first)
            JSON_EACH (item, json_at(page, key))
                json_put(json_at(first, key), NULL, item.value);
        first = first ? first : page;
        set_string(first, "next", next);
        if (!next || count >= most)
            return first;
        set_string(query, "cursor", next);
        /* A failure's message, which is longer, writes over it. */
        print_progress(
            text_format(arena, "%" PRId64 " found; at %s\r", count, text_printable(arena, next, false)));
    }
}

bool remote_limit(const struct call *call, int64_t *limit)
{
    const char *const text = call_option(call, "limit");
    if (!text || (text_to_number(text, limit) && *limit > 0))
        return true;
    print_misuse(call->command, "--limit must be a number above 0");
    return false;
}

json_object *remote_query(const struct call *call, const char *options)
{
    json_object *const query = json_new_object(call->arena);
    const struct texts names = texts_split(call->arena, options, " ");
    ARRAY_EACH (name, &names)
        if (call_option(call, *name))
            json_put_string(query, *name, text_or(call_option(call, *name), "true"));
    return query;
}
