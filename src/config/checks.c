#include "config/checks.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/subnet.h"
#include "net/address.h"
#include "net/http.h"
#include "post/search.h"

const char *check_path(struct loader *loader, const struct node *node)
{
    if (text_starts(node->text, "~/"))
        return node_refuse(loader, node, "a path without ~, which only a shell expands");
    return loader_path(loader, loader->config->path, node->text);
}

/* A service cannot write in /etc. The place of the config decides, so that commands find the same store. */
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
               : node_refuse(loader, node, "an IP address, a range such as \"10.0.0.0/8\", or \"unix\"");
}

static bool is_host(struct arena *arena, const char *host)
{
    static struct fixed_pattern name = {.source = "^(?=.*[A-Za-z])[\\w.-]+\\z"};
    static struct fixed_pattern address = {.source = "^(?|\\[(.*:.*)\\]|([^:]*))\\z"}; /* IPv6 has brackets */
    return PATTERN_FITS(&name, host) ||
           subnet_is_ip_address(text_or(pattern_group(arena, &address, host, 1), ""));
}

const char *check_listen(struct loader *loader, const struct node *node)
{
    const char *const text = node->text, *const colon = strrchr(text, ':');
    if (text_starts(text, "unix:") && text[strlen("unix:")]) {
        const char *const path = loader_path(loader, loader->config->path, text + strlen("unix:"));
        if (strlen(path) <= LONGEST_SOCKET_PATH)
            return text_format(loader->arena, "unix:%s", path);
        LOADER_ERROR(loader, node->place, "the socket's path %s is longer than %zu bytes", path,
                     LONGEST_SOCKET_PATH);
        return NULL;
    }
    int64_t port;
    if (!colon || !text_to_number(colon + 1, &port) ||
        !is_host(loader->scratch, text_slice(loader->scratch, text, (size_t)(colon - text))))
        return node_refuse(loader, node, "HOST:PORT, [V6]:PORT or unix:PATH, such as \"127.0.0.1:8080\"");
    return port >= 0 && port <= UINT16_MAX
               ? text
               : node_refuse(loader, node, "an address with a port from 0 to 65535");
}

static struct fixed_pattern last_slashes = {.source = "(?<=.)/++(*SKIP)\\z"};

const char *check_url_path(struct loader *loader, const struct node *node)
{
    static struct text_form form = {{.source = "^/[\\w.~%!$&'()*+,;=:@/-]*\\z"},
                                    "a URL's path, such as \"/webhook\", without host or query"};
    if (!node_in_form(loader, node, &form))
        return NULL;
    const char *const path = search_replace(loader->arena, &last_slashes, node->text, "");
    if (text_equal(path, "/healthz") || text_equal(path, "/readyz"))
        return node_refuse(loader, node, "other than the paths of the health checks");
    return path;
}

/* The messages leave the URL out, since it may hold a password or a token. */
const char *check_url(struct loader *loader, const struct node *node)
{
    if (!text_starts(node->text, "https://") && !text_starts(node->text, "http://"))
        return node_error(loader, node, "must start with https:// or http://");
    const char *const failure = http_parse_url(loader->scratch, node->text).failure;
    return failure ? node_error(loader, node, "is not a URL: %s", failure) : node->text;
}

const char *check_api_url(struct loader *loader, const struct node *node)
{
    static struct fixed_pattern graphql = {.source = "/graphql/*$"};
    if (!check_url(loader, node))
        return NULL;
    const struct http_url url = http_parse_url(loader->scratch, node->text);
    if (url.user || strpbrk(node->text, "?#"))
        return node_error(loader, node, "takes no user, query or fragment");
    if (!text_equal_nocase(url.scheme, "https") && !subnet_is_loopback_host(url.host))
        return node_refuse(loader, node, "https, since credentials go there (http is for loopback only)");
    if (text_equal_nocase(url.host, "github.com") || PATTERN_FITS(&graphql, url.path))
        return node_refuse(loader, node, "the API's root: https://api.github.com, or https://HOST/api/v3");
    return search_replace(loader->arena, &last_slashes, node->text, "");
}

static const char *check_label_part(struct loader *loader, const struct node *node, const char *text,
                                    size_t longest)
{
    if (text_characters(text) <= longest && text_printable(loader->scratch, text, false) == text)
        return text;
    return node_refuse(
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
        return node_refuse(loader, node, "without a space at its start, which GitHub would drop");
    return check_label_part(loader, node, node->text, LONGEST_LABEL - strlen("state:acknowledged"));
}

const char *check_app_id(struct loader *loader, const struct node *node)
{
    static struct text_form form = {{.source = "^(?:[1-9][0-9]*|[A-Z][a-z][0-9][A-Za-z0-9.]+)\\z"},
                                    "the App's number or its client id (which starts with Iv)"};
    static struct fixed_pattern stray = {.source = "[^A-Za-z0-9.]"};
    struct span at;
    if (pattern_fixed_finds(&stray, node->text, &at, 1))
        return node_error(loader, node, "has a stray \"%.*s\" as character %zu", (int)(at.end - at.start),
                          node->text + at.start, at.start + 1);
    return node_in_form(loader, node, &form);
}

const char *check_redact_pattern(struct loader *loader, const struct node *node)
{
    struct error error;
    const struct pattern *const pattern = pattern_compile(loader->scratch, node->text, &error);
    if (!pattern)
        return node_error(loader, node, "is not a valid regular expression: %s", error.message);
    if (pattern_find(pattern, "", 0, 0, NULL, 0) != PATTERN_ABSENT)
        return node_error(loader, node,
                          "has a pattern that matches the empty text; make it need at least one character");
    return node->text;
}
