#include "github/setup/manifest.h"

#include <string.h>

#include "base/digest.h"
#include "net/client.h"
#include "post/search.h"

/* The page is sent as a data: URL, so it is short and carries its own styles. */
static const char page_format[] = {
#include "github/setup/manifest.html.inc"
};

/* Enterprise Server has its API under a path, and the others on a host of its own. */
static const char *web_url_of(struct arena *arena, const char *api_url)
{
    static const char api_path[] = "/api/v3", api_host[] = "https://api.";
    const size_t length = strlen(api_url), tail = strlen(api_path);
    if (length > tail && text_equal(api_url + length - tail, api_path))
        return text_slice(arena, api_url, length - tail);
    return text_starts(api_url, api_host) ? text_format(arena, "https://%s", api_url + strlen(api_host))
                                          : api_url;
}

static json_object *describe(struct arena *arena, const struct manifest *manifest)
{
    json_object *const app = json_new_object(arena);
    json_put_string(app, "name", manifest->name);
    json_put_string(app, "url", web_url_of(arena, manifest->api_url));
    json_put_string(json_put_object(app, "hook_attributes"), "url", manifest->webhook_url);
    json_put_string(app, "redirect_url", MANIFEST_REDIRECT);
    json_put_bool(app, "public", false);
    json_put_texts(app, "default_events", &manifest->needs.events);
    json_object *const permissions = json_put_object(app, "default_permissions");
    ARRAY_EACH (permission, &manifest->needs.permissions)
        json_put_string(permissions, permission->key, permission->level);
    return app;
}

static const char *as_attribute(struct arena *arena, const char *text)
{
    return search_replace_literal(arena, "\"", search_replace_literal(arena, "&", text, "&amp;"), "&#34;");
}

const char *manifest_page_url(struct arena *arena, const struct manifest *manifest)
{
    const char *const account =
        manifest->org ? text_format(arena, "/organizations/%s", http_escape(arena, manifest->org)) : "";
    const char *const web_url = web_url_of(arena, manifest->api_url);
    const char *const action =
        text_format(arena, "%s%s/settings/apps/new?state=%s", web_url, account, manifest->state);
    const char *const page =
        text_format(arena, page_format, as_attribute(arena, action), as_attribute(arena, web_url),
                    as_attribute(arena, json_print(arena, describe(arena, manifest))));
    return text_format(arena, "data:text/html;base64,%s", base64_encode(arena, page, strlen(page)));
}

const char *manifest_read_code(struct arena *arena, const struct manifest *manifest, const char *pasted,
                               struct error *error)
{
    static struct fixed_pattern lone_code = {.source = "^[\"'`<]?([\\w-]+)[\"'`>]?\\z"};
    static struct fixed_pattern code_in_url = {.source = "[?&]code=([\\w-]+)(?:[&#\"'`>]|\\z)"};
    static struct fixed_pattern state_in_url = {.source = "[?&]state=([^&#\"'`>]*)"};
    const char *const alone = pattern_group(arena, &lone_code, pasted, 1);
    if (alone)
        return alone;
    const char *const code = pattern_group(arena, &code_in_url, pasted, 1);
    if (!code)
        return FAIL_NULL(error, "that has no code; the address starts with " MANIFEST_REDIRECT "?code=");
    if (!text_equal(pattern_group(arena, &state_in_url, pasted, 1), manifest->state))
        return FAIL_NULL(error,
                         "that address is not from this run: its state differs. If it is from an earlier "
                         "run of yours, paste its code alone");
    return code;
}

bool manifest_convert(struct arena *arena, const struct manifest *manifest, const char *code,
                      struct registration *registration, struct error *error)
{
    static const char if_spent[] = "If the code is spent, generate a key on the App's settings page";
    struct http_request request = {
        .method = "POST",
        .url = text_format(arena, "%s/app-manifests/%s/conversions", manifest->api_url, code),
        .body = "",
    };
    texts_add(arena, &request.headers, "Accept: application/vnd.github+json");
    struct http_response response;
    if (!http_fetch(arena, &request, &response))
        return FAIL(error, "no answer from %s: %s. %s", manifest->api_url, response.failure,
                    response.maybe_sent ? if_spent : "The code is still good");
    json_object *const answer = json_parse(arena, response.body, response.length, error);
    if (response.status == 404)
        return FAIL(error, "GitHub does not know that code: it works once, within an hour. %s", if_spent);
    if (response.status / 100 != 2)
        return FAIL(error, "GitHub answered %d: %s", response.status,
                    text_or(json_string_at(answer, "message"), "no cause was given"));
    const int64_t id = json_number_at(answer, "id");
    *registration = (struct registration){
        .app_id = text_number(arena, id),
        .private_key = json_string_at(answer, "pem"),
        .webhook_secret = text_or(json_string_at(answer, "webhook_secret"), NULL),
        .url = json_string_at(answer, "html_url"),
        .owner = json_string_at(answer, "owner.login"),
        .owner_is_user = text_equal(json_string_at(answer, "owner.type"), "User"),
    };
    return (id > 0 && !text_empty(registration->private_key)) ||
           FAIL(error, "GitHub's answer lacks the App's id or key. %s", if_spent);
}
