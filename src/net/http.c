#include "net/http.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"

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

char *http_escape(struct arena *arena, const char *text)
{
    char *const escaped = memory_checked(curl_easy_escape(NULL, text, 0));
    arena_defer(arena, curl_free, escaped);
    return escaped;
}

static bool is_loopback_host(const char *host)
{
    struct in_addr v4;
    if (inet_pton(AF_INET, host, &v4) == 1)
        return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcasecmp(host, "localhost") == 0 || text_equal(host, "[::1]");
}

bool http_is_loopback(const char *url)
{
    CURLU *const parts = memory_checked(curl_url());
    char *host = NULL;
    const bool loopback = curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK &&
                          curl_url_get(parts, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
                          is_loopback_host(host);
    curl_free(host);
    curl_url_cleanup(parts);
    return loopback;
}
