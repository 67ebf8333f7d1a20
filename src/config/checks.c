#include "config/checks.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

#include "base/subnet.h"

bool check_fits(struct fixed_pattern *form, const char *text)
{
    return pattern_fixed_finds(form, text, NULL, 0);
}

static const char *refuse(struct loader *loader, const struct node *node, const char *wanted)
{
    node_refuse(loader, node, wanted);
    return NULL;
}

const char *check_form(struct loader *loader, const struct node *node, struct fixed_pattern *form,
                       const char *wanted)
{
    return check_fits(form, node->text) ? node->text : refuse(loader, node, wanted);
}

const char *check_path(struct loader *loader, const struct node *node)
{
    if (text_starts(node->text, "~/"))
        return refuse(loader, node, "a path without ~, which only a shell expands");
    return loader_path(loader, loader->config->path, node->text);
}

/* A service cannot write in /etc. This goes by the file's place, so that commands find the service's store.
 */
const char *check_store_path(struct loader *loader, const struct node *node)
{
    char folder[PATH_MAX];
    const char *const path = check_path(loader, node);
    if (path && *node->text != '/' &&
        realpath(dirname(text_copy(loader->scratch, loader->config->path)), folder) &&
        text_equal(folder, "/etc/rj-router"))
        return text_format(loader->arena, "/var/lib/rj-router/%s", node->text);
    return path;
}

const char *check_subnet(struct loader *loader, const struct node *node)
{
    return subnet_is_valid(node->text)
               ? node->text
               : refuse(loader, node, "an IP address, a range such as \"10.0.0.0/8\", or \"unix\"");
}

static const char *check_socket(struct loader *loader, const struct node *node, const char *name)
{
    const struct sockaddr_un address;
    const char *const path = loader_path(loader, loader->config->path, name);
    if (strlen(path) < sizeof address.sun_path)
        return text_format(loader->arena, "unix:%s", path);
    loader_error(loader, node->place, "the socket's path %s is longer than %zu bytes", path,
                 sizeof address.sun_path - 1);
    return NULL;
}

static bool is_host(struct arena *arena, const char *host)
{
    static struct fixed_pattern name = {.source = "^(?=.*[A-Za-z])[\\w.-]+\\z"};
    const size_t length = strlen(host);
    struct in6_addr address;
    if (*host == '[' && host[length - 1] == ']')
        return inet_pton(AF_INET6, text_slice(arena, host + 1, length - 2), &address) == 1;
    return inet_pton(AF_INET, host, &address) == 1 || check_fits(&name, host);
}

const char *check_listen(struct loader *loader, const struct node *node)
{
    const char *const text = node->text, *const colon = strrchr(text, ':');
    if (text_starts(text, "unix:") && text[strlen("unix:")])
        return check_socket(loader, node, text + strlen("unix:"));
    int64_t port;
    if (!colon || !text_to_number(colon + 1, &port) ||
        !is_host(loader->scratch, text_slice(loader->scratch, text, (size_t)(colon - text))))
        return refuse(loader, node, "HOST:PORT, [V6]:PORT or unix:PATH, such as \"127.0.0.1:8080\"");
    return port >= 0 && port <= UINT16_MAX ? text
                                           : refuse(loader, node, "an address with a port from 0 to 65535");
}

static const char *without_last_slashes(struct arena *arena, const char *text)
{
    size_t length = strlen(text);
    while (length > 1 && text[length - 1] == '/')
        length--;
    return text_slice(arena, text, length);
}

const char *check_url_path(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern form = {.source = "^/[\\w.~%!$&'()*+,;=:@/-]*\\z"};
    if (!check_form(loader, node, &form, "a URL's path, such as \"/webhook\", without host or query"))
        return NULL;
    const char *const path = without_last_slashes(loader->arena, node->text);
    if (text_equal(path, "/healthz") || text_equal(path, "/readyz"))
        return refuse(loader, node, "other than the paths of the health checks");
    return path;
}

struct url {
    const char *scheme, *host, *path;
    bool has_extras; /* a user, a query or a fragment */
};

static const char *url_part(struct arena *arena, CURLU *url, CURLUPart which)
{
    char *part = NULL;
    curl_url_get(url, which, &part, 0);
    const char *const copy = text_copy(arena, part);
    curl_free(part);
    return copy;
}

/* The message leaves the URL out, since it may hold a password or a token. */
static bool parse_url(struct loader *loader, const struct node *node, struct url *url)
{
    struct arena *const arena = loader->scratch;
    CURLU *const parsed = memory_checked(curl_url());
    const CURLUcode failure = curl_url_set(parsed, CURLUPART_URL, node->text, 0);
    *url = (struct url){url_part(arena, parsed, CURLUPART_SCHEME), url_part(arena, parsed, CURLUPART_HOST),
                        url_part(arena, parsed, CURLUPART_PATH),
                        url_part(arena, parsed, CURLUPART_USER) || strpbrk(node->text, "?#")};
    curl_url_cleanup(parsed);
    if (!text_starts(node->text, "https://") && !text_starts(node->text, "http://"))
        loader_error(loader, node->place, "%s must start with https:// or http://", node->name);
    else if (failure)
        loader_error(loader, node->place, "%s is not a URL: %s", node->name, curl_url_strerror(failure));
    else
        return true;
    return false;
}

const char *check_url(struct loader *loader, const struct node *node)
{
    struct url url;
    return parse_url(loader, node, &url) ? node->text : NULL;
}

const char *check_api_url(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern graphql = {.source = "/graphql/*$"};
    struct url url;
    if (!parse_url(loader, node, &url))
        return NULL;
    if (url.has_extras) {
        loader_error(loader, node->place, "%s takes no user, query or fragment", node->name);
        return NULL;
    }
    if (!text_equal_nocase(url.scheme, "https") && !subnet_is_loopback_host(url.host))
        return refuse(loader, node, "https, since credentials go there (http is for loopback only)");
    if (text_equal_nocase(url.host, "github.com") || check_fits(&graphql, url.path))
        return refuse(loader, node, "the API's root: https://api.github.com, or https://HOST/api/v3");
    return without_last_slashes(loader->arena, node->text);
}

const char *check_host_suffix(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern form = {.source = "^\\.?[\\pL\\pN_-]+(?:\\.[\\pL\\pN_-]+)*\\z"};
    return check_form(loader, node, &form, "the ending of a host name, such as \".corp.example\"");
}

const char *check_login(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern form = {.source = "(?i)^[\\w-]+(?:\\[bot\\])?\\z"};
    return check_form(loader, node, &form,
                      "a GitHub login without @, such as \"octocat\" or \"my-app[bot]\"");
}

const char *check_repository(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern form = {.source = "^[\\w-]+/(?!\\.\\.?\\z)[\\w.-]+(?<!\\.git)\\z"};
    return check_form(loader, node, &form, "OWNER/NAME");
}

const char *check_repository_wildcard(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern form = {.source = "^(?:\\*|[\\w*-]+/[\\w.*-]+(?<!\\.git))\\z"};
    return check_form(loader, node, &form, "OWNER/NAME or OWNER/*");
}

static const char *check_label_part(struct loader *loader, const struct node *node, const char *text,
                                    size_t longest)
{
    if (text_characters(text) <= longest && text_printable(loader->scratch, text, false) == text)
        return text;
    return refuse(
        loader, node,
        text_format(loader->scratch, "at most %zu characters on one line, to fit in a label", longest));
}

const char *check_label(struct loader *loader, const struct node *node)
{
    return check_label_part(loader, node, text_trim(loader->arena, node->text), LONGEST_LABEL);
}

const char *check_label_prefix(struct loader *loader, const struct node *node)
{
    if (*node->text == ' ')
        return refuse(loader, node, "without a space at its start, which GitHub would drop");
    return check_label_part(loader, node, node->text, LONGEST_LABEL - strlen("state:acknowledged"));
}
