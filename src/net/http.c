#include "net/http.h"

#include <curl/curl.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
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
    const char *const links = text_or(http_response_header(response, "Link"), "");
    const char *const relation = strstr(links, "rel=\"next\"");
    const char *const start = relation ? memrchr(links, '<', (size_t)(relation - links)) : NULL;
    return start ? text_slice(arena, start + 1, strcspn(start + 1, ">")) : NULL;
}

static const char *url_part(struct arena *arena, const char *url, CURLUPart which)
{
    CURLU *const parts = memory_checked(curl_url());
    char *part = NULL;
    if (curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK)
        curl_url_get(parts, which, &part, 0);
    const char *const copy = text_copy(arena, part);
    curl_free(part);
    curl_url_cleanup(parts);
    return copy;
}

const char *http_origin(struct arena *arena, const char *url)
{
    const char *const scheme = url_part(arena, url, CURLUPART_SCHEME);
    const char *const host = url_part(arena, url, CURLUPART_HOST);
    const char *const port = url_part(arena, url, CURLUPART_PORT);
    if (!scheme || !host)
        return NULL;
    return text_format(arena, "%s://%s%s%s", scheme, host, port ? ":" : "", text_or(port, ""));
}

const char *http_path(struct arena *arena, const char *url)
{
    return url_part(arena, url, CURLUPART_PATH);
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
    const char *const host = url_part(arena, url, CURLUPART_HOST);
    return host && subnet_is_loopback_host(host);
}
