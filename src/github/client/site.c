#include "github/client/site.h"

#include <string.h>

#include "base/pattern.h"
#include "github/client/channel.h"

static const char public_host[] = "github.com";

bool site_parse(struct arena *arena, const char *text, struct site *site, struct error *error)
{
    static struct fixed_pattern form = {
        .source = "(?x) ^ (?| [\\w+]+:// (?:[^/]*@)? ([^/@:]+) (?::\\d*)? /+" /* a URL */
                  "         | (?:[^/:]*@)? ([^/@:]+) :/? )?"                  /* as scp has it */
                  "(\\w[\\w-]*) / ([\\w.-]+?) (?:\\.git)? /* \\z"};
    *site = (struct site){.host = text_or(pattern_group(arena, &form, text, 1), NULL),
                          .owner = pattern_group(arena, &form, text, 2),
                          .name = pattern_group(arena, &form, text, 3)};
    return site->name || FAIL(error, "it is neither OWNER/NAME nor the URL of a repository");
}

static bool is_public(const char *host)
{
    return text_equal_nocase(host, public_host) || text_equal_nocase(host, "www.github.com") ||
           text_equal_nocase(host, "ssh.github.com");
}

static const char *api_of(struct arena *arena, const char *host)
{
    if (is_public(host))
        return "https://api.github.com";
    /* Enterprise Cloud has its API on a host of its own, and Enterprise Server under a path. */
    return text_format(
        arena, text_equal_nocase(strchr(host, '.'), ".ghe.com") ? "https://api.%s" : "https://%s/api/v3",
        host);
}

const char *site_endpoint(struct arena *arena, const struct site *site, const char *api_url,
                          const char *gh_host, struct error *error)
{
    const char *const host = text_or(gh_host, public_host);
    const bool is_there = !site->host || (is_public(host) && is_public(site->host)) ||
                          text_equal_nocase(site->host, text_slice(arena, host, strcspn(host, ":")));
    if (api_url && !text_starts(api_url, "https://") &&
        !(text_starts(api_url, "http://") && http_is_loopback(api_url)))
        return FAIL_NULL(error, "--api-url must start with https://, or with http:// for loopback");
    if (!api_url && strpbrk(host, "/@?# "))
        return FAIL_NULL(error, "GH_HOST must be a host name alone");
    if (!api_url && !is_there)
        return FAIL_NULL(
            error,
            "the repository is on %s, not %s; if the token is for that host, set GH_HOST or give --api-url",
            site->host, host);
    return channel_url(arena, text_or(api_url, api_of(arena, host)), NULL);
}

const char *const *site_token_variables(struct arena *arena, const char *endpoint)
{
    static const char *const for_cloud[] = {"GH_TOKEN", "GITHUB_TOKEN", NULL};
    static const char *const for_server[] = {"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", NULL};
    static struct fixed_pattern cloud = {.source = "(?i)\\.(?:github|ghe)\\.com(?::\\d+)?$"};
    /* Enterprise Server has its API under /api, so loopback without that stands for github.com. */
    const bool is_cloud = http_is_loopback(endpoint)
                              ? text_equal(http_parse_url(arena, endpoint).path, "/graphql")
                              : PATTERN_FITS(&cloud, text_or(http_origin(arena, endpoint), ""));
    return is_cloud ? for_cloud : for_server;
}
