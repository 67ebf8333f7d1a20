#include "api/listener.h"

#include <string.h>

#include "api/route.h"
#include "api/token.h"
#include "base/digest.h"
#include "base/pattern.h"
#include "dashboard/assets.h"
#include "net/http.h"

struct admin {
    struct daemon *daemon;
    const char *made_token; /* counts while the configuration names none */
};

static const char *bearer_of(const struct request *request)
{
    static const char scheme[] = "Bearer ";
    const char *const header = request_header(request, "Authorization");
    return text_starts(header, scheme) ? header + strlen(scheme) : NULL;
}

static bool is_operator(const struct admin *admin, const char *bearer)
{
    const struct texts *const tokens = &daemon_config(admin->daemon)->admin.tokens;
    bool known = !tokens->count && admin->made_token && digest_same_secret(bearer, admin->made_token);
    ARRAY_EACH (token, tokens)
        known |= digest_same_secret(bearer, *token);
    return known;
}

static bool admit_agent(struct api_call *call, const char *bearer)
{
    /* Host proves nothing: a page that rebinds its own name to this address sends that name in both. */
    const char *const origin = request_header(call->request, "Origin");
    if (origin && !http_is_loopback(origin)) {
        api_refuse(call, 403, "the tools are not for web pages of other hosts: leave out Origin");
        return false;
    }
    const struct policy *const policy = &daemon_config(call->daemon)->policy;
    ARRAY_EACH (agent, &policy->agents)
        ARRAY_EACH (token, &agent->tokens)
            if (bearer && digest_same_secret(bearer, *token))
                call->agent = agent;
    if (call->agent)
        return true;
    request_add_header(call->request, "WWW-Authenticate", "Bearer");
    api_refuse(call, 401, bearer ? "that is no agent's token" : "this needs an agent's token, as a bearer");
    return false;
}

static bool admit(const struct admin *admin, struct api_call *call)
{
    const char *const bearer = bearer_of(call->request);
    if (call->route->access == ACCESS_AGENT)
        return admit_agent(call, bearer);
    if (call->route->access == ACCESS_ANYONE || (bearer && is_operator(admin, bearer)))
        return true;
    request_add_header(call->request, "WWW-Authenticate", "Bearer");
    api_refuse(call, 401, bearer ? "that is not the admin token" : "this needs the admin token, as a bearer");
    return false;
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
    const char *const path = request_path(call->request);
    struct texts methods = {0};
    for (const struct route *route = routes; route->path && is_text(path); route++) {
        if (!fits(call, route->path, path))
            continue;
        if (text_equal(route->method, request_method(call->request))) {
            call->route = route;
            return true;
        }
        texts_add(call->arena, &methods, route->method);
    }
    if (methods.count) {
        request_add_header(call->request, "Allow", texts_join(call->arena, &methods, ", "));
        api_refuse(call, 405, "this path takes %s", texts_join(call->arena, &methods, " or "));
    } else {
        api_refuse(call, 404, "the admin listener has no such path");
    }
    return false;
}

static bool read_input(struct api_call *call)
{
    size_t length;
    const char *const body = request_body(call->request, &length);
    struct error error = {"it is an array"};
    call->input = length ? json_parse(call->arena, body, length, &error) : json_new_object(call->arena);
    if (!json_object_is_type(call->input, json_type_object)) {
        api_refuse(call, 400, "the body is not a JSON object: %s", error.message);
        return false;
    }
    const struct texts names = texts_split(call->arena, text_or(call->route->parameters, ""), " ");
    ARRAY_EACH (name, &names) {
        const char *const value = **name ? request_query(call->request, *name) : NULL;
        if (value && !is_text(value)) {
            api_refuse(call, 400, "%s is not UTF-8", *name);
            return false;
        }
        json_put_string(call->input, *name, text_empty(value) ? NULL : value);
    }
    return true;
}

static void handle(struct request *request, void *context)
{
    const struct admin *const admin = context;
    assets_add_policy(request);
    if (daemon_answer_health(admin->daemon, request))
        return;
    struct arena *const arena = arena_new();
    struct api_call *const call = ARENA_NEW(arena, struct api_call);
    *call = (struct api_call){arena, admin->daemon, request, .status = 200, .result = json_new_object(arena)};
    if (!find_route(call) || !admit(admin, call) || (!call->agent && !read_input(call)))
        api_reply(call);
    else if (call->route->start)
        call->route->start(call);
    else
        api_transact(call);
}

/* Without a configured token, the one beside the store counts. */
static bool provide_token(struct admin *admin, struct error *error)
{
    const struct config *const config = daemon_config(admin->daemon);
    return config->admin.tokens.count || admin->made_token ||
           (admin->made_token = token_read(daemon_arena(admin->daemon), config, true, error));
}

static void follow_config(void *admin)
{
    struct error error;
    if (!provide_token(admin, &error))
        LOG(ERROR, "admin_token_failed", "cause", error.message);
}

bool admin_listen(struct daemon *daemon, struct error *error)
{
    const struct config *const config = daemon_config(daemon);
    struct admin *const admin = ARENA_NEW(daemon_arena(daemon), struct admin);
    admin->daemon = daemon;
    if (!provide_token(admin, error))
        return false;
    daemon_on_reload(daemon, follow_config, admin);
    return daemon_listen(daemon, &(struct server_options){.name = "admin", .listen = config->admin.listen},
                         handle, admin, error);
}
