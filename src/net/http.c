#include "net/http.h"

#include <curl/curl.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/pattern.h"
#include "base/subnet.h"

const char *http_response_header(const struct http_response *response, const char *name)
{
    const size_t length = strlen(name);
    ARRAY_EACH (line, &response->headers) {
        if (strncasecmp(*line, name, length) == 0 && (*line)[length] == ':') {
            const char *const value = *line + length + 1;
            return value + strspn(value, " \t");
        }
    }
    return NULL;
}

int64_t http_retry_after(const struct http_response *response, int64_t now)
{
    const char *const value = http_response_header(response, "Retry-After");
    if (!value)
        return 0;
    int64_t seconds;
    /* The bound keeps the caller's sums from overflowing. */
    if (text_to_number(value, &seconds))
        return MAX(0, MIN(seconds, INT32_MAX)) * SECOND;
    const int64_t date = curl_getdate(value, NULL);
    return date < 0 ? 0 : MAX(0, MIN(date - now / SECOND, INT32_MAX) * SECOND - now % SECOND);
}

int64_t http_date(const struct http_response *response)
{
    const int64_t seconds = curl_getdate(text_or(http_response_header(response, "Date"), ""), NULL);
    return MAX(seconds, 0) * SECOND;
}

const char *http_next_page(struct arena *arena, const struct http_response *response)
{
    static struct fixed_pattern next = {.source = "<([^<>]*+)>[^<]*?rel=\"next\""};
    return pattern_group(arena, &next, text_or(http_response_header(response, "Link"), ""), 1);
}

static const char *url_part(struct arena *arena, CURLU *parsed, CURLUPart which)
{
    char *part = NULL;
    curl_url_get(parsed, which, &part, 0);
    arena_defer(arena, curl_free, part);
    return part;
}

struct http_url http_parse_url(struct arena *arena, const char *url)
{
    CURLU *const parsed = memory_checked(curl_url());
    const CURLUcode failure = curl_url_set(parsed, CURLUPART_URL, url, 0);
    const struct http_url parts = failure
                                      ? (struct http_url){.failure = curl_url_strerror(failure)}
                                      : (struct http_url){.scheme = url_part(arena, parsed, CURLUPART_SCHEME),
                                                          .user = url_part(arena, parsed, CURLUPART_USER),
                                                          .host = url_part(arena, parsed, CURLUPART_HOST),
                                                          .port = url_part(arena, parsed, CURLUPART_PORT),
                                                          .path = url_part(arena, parsed, CURLUPART_PATH)};
    curl_url_cleanup(parsed);
    return parts;
}

const char *http_origin(struct arena *arena, const char *url)
{
    const struct http_url parts = http_parse_url(arena, url);
    if (!parts.scheme || !parts.host)
        return NULL;
    return text_format(arena, "%s://%s%s%s", parts.scheme, parts.host, parts.port ? ":" : "",
                       text_or(parts.port, ""));
}

char *http_escape(struct arena *arena, const char *text)
{
    char *const escaped = memory_checked(curl_easy_escape(NULL, text, 0));
    arena_defer(arena, curl_free, escaped);
    return escaped;
}

bool http_is_loopback(const char *url)
{
    SCOPED_ARENA(arena);
    const char *const host = http_parse_url(arena, url).host;
    return host && subnet_is_loopback_host(host);
}
