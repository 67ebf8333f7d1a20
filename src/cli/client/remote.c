#include "cli/client/remote.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "api/input.h"
#include "api/token.h"
#include "net/address.h"
#include "net/client.h"

struct remote remote_at_listener(const struct call *call, const char *setting, const char *listen)
{
    struct address address;
    struct error error;
    if (!address_parse(call->arena, listen, &address, &error))
        call_fail(call, "%s", error.message);
    if (!address.unix_socket && !address.port)
        call_fail(call, "%s leaves the port open; say where the router is with --url", setting);
    return (struct remote){call, address_url(call->arena, &address), .unix_socket = address.unix_socket};
}

struct remote remote_at_url(const struct call *call, const char *url)
{
    if (text_starts(url, "unix:"))
        return remote_at_listener(call, "--url", url);
    if (!text_starts(url, "http://") && !text_starts(url, "https://"))
        call_fail(call, "--url must start with http://, https:// or unix:");
    return (struct remote){call,
                           .url = text_slice(call->arena, url, strlen(url) - (url[strlen(url) - 1] == '/'))};
}

void remote_set_token(struct remote *remote, const char *token, const char *source)
{
    if (strpbrk(token, "\r\n"))
        call_fail(remote->call, "%s has several lines", source);
    remote->token = token;
    remote->token_source = source;
}

static void take_admin_token(struct remote *remote, const struct config *config)
{
    struct arena *const arena = remote->call->arena;
    const struct texts *const tokens = &config->admin.tokens;
    struct error error;
    const char *const token =
        tokens->count ? text_copy(arena, tokens->items[0]) : token_read(arena, config, false, &error);
    if (!token)
        call_fail(remote->call, "no admin token: %s; \"serve\" makes that file, or set $" TOKEN_VARIABLE,
                  error.message);
    remote_set_token(remote, token,
                     tokens->count ? text_format(arena, "the admin token of %s", config->path)
                                   : text_format(arena, "the token in %s", token_path(arena, config)));
}

/* Errors in other settings are only printed, since a router runs on after a bad edit. */
static const struct config *load_admin_settings(const struct call *call, enum config_needs needs)
{
    struct problems problems = {0};
    const struct config *const config =
        config_load_contact(call->arena, call_config_path(call), needs, &problems);
    if (problems_count_errors(&problems))
        problems_print(stderr, &problems);
    if (!config)
        call_fail(call, "a running router keeps its last good configuration. Name a readable one with -c, "
                        "or reach the router with --url and $" TOKEN_VARIABLE);
    return config;
}

struct remote remote_open(const struct call *call)
{
    const char *const url = call_option(call, "url");
    const char *const token = text_trim(call->arena, text_or(getenv(TOKEN_VARIABLE), ""));
    struct remote remote = url ? remote_at_url(call, url) : (struct remote){0};
    if (!url || !*token) {
        const struct config *const config =
            load_admin_settings(call, *token ? CONFIG_RULES_ONLY : CONFIG_NO_GITHUB);
        if (!url)
            remote = remote_at_listener(call, "admin.listen", config->admin.listen);
        if (!*token)
            take_admin_token(&remote, config);
    }
    if (*token)
        remote_set_token(&remote, token, "$" TOKEN_VARIABLE);
    return remote;
}

struct http_request remote_request(const struct remote *remote, struct arena *arena, const char *path,
                                   const char *body)
{
    struct http_request request = {.url = text_format(arena, "%s%s", remote->url, path),
                                   .unix_socket = remote->unix_socket,
                                   .body = body,
                                   .length = body ? strlen(body) : 0};
    if (remote->token)
        texts_add(arena, &request.headers, text_format(arena, "Authorization: Bearer %s", remote->token));
    if (body)
        texts_add(arena, &request.headers, "Content-Type: application/json");
    return request;
}

json_object *remote_read(const struct remote *remote, struct arena *arena,
                         const struct http_response *response, bool is_write, struct error *error)
{
    const char *const place = text_or(remote->unix_socket, remote->url);
    if (response->failure)
        return FAIL_NULL(error, "no answer from %s: %s; %s", place, response->failure,
                         is_write && response->maybe_sent ? "the router may have done it all the same"
                                                          : "is \"" PACKAGE_NAME " serve\" running there?");
    json_object *const answer = json_parse(arena, response->body, response->length, error);
    const char *const reason = json_string_at(answer, "reason");
    if (response->status == 200 && json_object_is_type(answer, json_type_object))
        return answer;
    if (remote->refused)
        *remote->refused = response->status < 500 && response->status != 408 && response->status != 429;
    if (response->status == 401)
        return FAIL_NULL(error, "%s does not accept %s", place, remote->token_source);
    if (reason)
        return FAIL_NULL(error, "%s", text_shorten(arena, reason, LONGEST_REFUSAL));
    return FAIL_NULL(error, "%s answered %d, and not as the router's admin listener does", place,
                     response->status);
}

json_object *remote_try(const struct remote *remote, struct arena *arena, const char *path, json_object *body,
                        int64_t timeout)
{
    struct http_request request = remote_request(remote, arena, path, body ? json_print(arena, body) : NULL);
    request.timeout = timeout;
    struct http_response response;
    http_fetch(arena, &request, &response);
    struct error error;
    json_object *const answer = remote_read(remote, arena, &response, body != NULL, &error);
    if (!answer)
        print_failure("%s", error.message);
    return answer;
}

json_object *remote_post(const struct remote *remote, struct arena *arena, const char *path,
                         json_object *body)
{
    json_object *const answer = remote_try(remote, arena, text_format(arena, API_ROOT "%s", path), body, 0);
    if (!answer)
        call_exit(remote->call, STATUS_FAILED);
    return answer;
}

json_object *remote_get(const struct remote *remote, const char *path, json_object *query)
{
    struct arena *const arena = remote->call->arena;
    if (query) {
        json_object_object_foreach (query, name, value)
            path = text_format(arena, "%s%c%s=%s", path, strchr(path, '?') ? '&' : '?', name,
                               http_escape(arena, json_object_get_string(value)));
    }
    /* Without a body, the request is a GET. */
    return remote_post(remote, arena, path, NULL);
}

json_object *remote_list(const struct remote *remote, const char *path, json_object *query, const char *key,
                         int64_t most)
{
    struct arena *const arena = remote->call->arena;
    json_object *first = NULL;
    for (int64_t count = 0;;) {
        json_put_string(query, "limit", text_number(arena, MIN(most - count, PAGE_LARGEST)));
        json_object *const page = remote_get(remote, path, query);
        if (first)
            print_progress("");
        const char *const next = text_copy(arena, json_string_at(page, "next"));
        if (!json_object_is_type(json_at(page, key), json_type_array) ||
            (next && text_equal(next, json_string_at(query, "cursor"))))
            call_fail(remote->call, "the answer is not a page of %s", key);
        count += (int64_t)json_length(json_at(page, key));
        if (first)
            JSON_EACH (item, json_at(page, key))
                json_put(json_at(first, key), NULL, item.value);
        first = first ? first : page;
        json_object_object_del(first, "next");
        json_put_string(first, "next", next);
        if (!next || count >= most)
            return first;
        json_put_string(query, "cursor", next);
        /* The carriage return lets a failure's message, which is longer, write over this line. */
        print_progress(
            text_format(arena, "%" PRId64 " found; at %s\r", count, text_printable(arena, next, false)));
    }
}

int64_t remote_limit(const struct call *call, int64_t usual)
{
    const char *const text = call_option(call, "limit");
    int64_t limit = usual;
    if (text && (!text_to_number(text, &limit) || limit < 1))
        call_misuse(call, "--limit must be a number above 0");
    return limit;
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
