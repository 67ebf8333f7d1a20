#include "api/listener.h"

#include <string.h>

#include "api/health.h"
#include "api/token.h"
#include "base/digest.h"

static bool has_secret(const struct texts *tokens, const char *bearer)
{
    bool known = false;
    ARRAY_EACH (token, tokens)
        known |= bearer && digest_same_secret(bearer, *token);
    return known;
}

static bool admit(struct api_call *call)
{
    const char *const header = request_header(call->request, "Authorization");
    const char *const bearer = text_starts(header, "Bearer ") ? header + strlen("Bearer ") : NULL;
    const char *made_token = call->api->made_token;
    const char *const origin = request_header(call->request, "Origin");
    const struct texts *const tokens = &call->config->admin.tokens;
    const bool for_agents = call->route->access == ACCESS_AGENT;
    /* Host proves nothing: a page that rebinds its own name to this address sends that name in both. */
    if (for_agents && origin && !http_is_loopback(origin))
        return api_refuse(call, 403, "the tools are not for web pages of other hosts: leave out Origin");
    ARRAY_EACH (agent, &call->config->policy.agents)
        if (for_agents && has_secret(&agent->tokens, bearer))
            call->agent = agent;
    if (call->agent || call->route->access == ACCESS_ANYONE ||
        (!for_agents &&
         has_secret(tokens->count ? tokens : &(struct texts){&made_token, made_token != NULL, 0}, bearer)))
        return true;
    request_add_header(call->request, "WWW-Authenticate", "Bearer");
    return bearer ? api_refuse(call, 401, "that is %s token", for_agents ? "no agent's" : "not the admin")
                  : api_refuse(call, 401, "this needs %s token, as a bearer",
                               for_agents ? "an agent's" : "the admin");
}

static bool fits(struct api_call *call, const char *pattern, const char *path)
{
    call->operands.count = 0;
    for (; *pattern; pattern++) {
        const size_t length = *pattern == '*' ? strcspn(path, "/") : *pattern == *path;
        if (!length)
            return false;
        if (*pattern == '*')
            texts_add(call->arena, &call->operands, text_slice(call->arena, path, length));
        path += length;
    }
    return !*path;
}

static bool is_text(const char *bytes)
{
    return pattern_valid_utf8(bytes, strlen(bytes)) == strlen(bytes);
}

static bool find_route(struct api_call *call)
{
    const char *const path = call->request->path;
    struct texts methods = {0};
    for (const struct route *const *table = call->api->route_tables; *table && is_text(path); table++)
        for (call->route = *table; call->route->path; call->route++) {
            if (!fits(call, call->route->path, path))
                continue;
            if (text_equal(call->route->method, call->request->method))
                return true;
            texts_add(call->arena, &methods, call->route->method);
        }
    if (!methods.count)
        return api_refuse(call, 404, "the admin listener has no such path");
    request_add_header(call->request, "Allow", texts_join(call->arena, &methods, ", "));
    return api_refuse(call, 405, "this path takes %s", texts_join(call->arena, &methods, " or "));
}

static bool read_input(struct api_call *call)
{
    const struct request *const request = call->request;
    struct error error = {"it is an array"};
    call->input = request->length ? json_parse(call->arena, request->body, request->length, &error)
                                  : json_new_object(call->arena);
    if (!json_object_is_type(call->input, json_type_object))
        return api_refuse(call, 400, "the body is not a JSON object: %s", error.message);
    const struct texts names = texts_split(call->arena, text_or(call->route->parameters, ""), " ");
    ARRAY_EACH (name, &names) {
        const char *const value = **name ? request_query(call->request, *name) : NULL;
        if (value && !is_text(value))
            return api_refuse(call, 400, "%s is not UTF-8", *name);
        json_put_string(call->input, *name, text_empty(value) ? NULL : value);
    }
    return true;
}

/* What every answer of this listener tells a browser. */
static void add_browser_policy(struct request *request)
{
    request_add_header(request, "Content-Security-Policy",
                       "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
                       "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                       "require-trusted-types-for 'script'; trusted-types 'none'");
    request_add_header(request, "X-Content-Type-Options", "nosniff");
    request_add_header(request, "Referrer-Policy", "no-referrer");
    request_add_header(request, "Cross-Origin-Resource-Policy", "same-origin");
}

static void handle(struct request *request, void *context)
{
    const struct api *const api = context;
    add_browser_policy(request);
    if (health_answer(api->workers, request))
        return;
    struct arena *const arena = arena_new();
    struct api_call *const call =
        ARENA_MAKE(arena, struct api_call, arena, api, live_config_hold(arena, api->workers->live), request,
                   .status = 200, .result = json_new_object(arena));
    if (!find_route(call) || !admit(call) || (!call->agent && !read_input(call)))
        api_reply(call);
    else
        (call->route->start ? call->route->start : api_transact)(call);
}

bool listener_provide_token(struct api *api, struct error *error)
{
    const struct config *const config = api->workers->live->config;
    return config->admin.tokens.count || api->made_token ||
           (api->made_token = token_read(api->arena, config, true, error));
}

struct server *listener_start(struct api *api, struct error *error)
{
    const struct server_options options = {.name = "admin",
                                           .listen = api->workers->live->config->admin.listen,
                                           .max_body = 4 << 20,
                                           .max_headers = 32 << 10,
                                           .max_connections = 8192,
                                           .max_buffered = 64 << 20,
                                           .request_timeout = 10 * SECOND,
                                           .idle_timeout = 75 * SECOND};
    struct server *const server =
        listener_provide_token(api, error) ? server_new(api->loop, &options, handle, api, error) : NULL;
    if (server)
        api->inboxes->most_waiting = server_max_connections(server) * 3 / 4;
    return server;
}
