#include "net/transfer.h"

#include <pthread.h>
#include <string.h>

#include "base/clock.h"

enum {
    DEFAULT_TIMEOUT = 30 * SECOND,
    DEFAULT_MAX_RESPONSE = 16 * 1024 * 1024,
    MAX_HEADER_BYTES = 128 * 1024,
};

static void init_once(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

void transfer_init_library(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_once);
}

static size_t refuse_size(struct transfer *transfer, const char *part, size_t limit)
{
    transfer->response.failure =
        text_format(transfer->body.arena, "the response has more than %zu bytes of %s", limit, part);
    return 0;
}

static size_t on_body(char *bytes, UNUSED size_t one, size_t length, void *context)
{
    struct transfer *const transfer = context;
    if (length > transfer->max_response - transfer->body.length)
        return refuse_size(transfer, "body", transfer->max_response);
    buffer_add_bytes(&transfer->body, bytes, length);
    return length;
}

static size_t on_header(char *bytes, UNUSED size_t one, size_t length, void *context)
{
    struct transfer *const transfer = context;
    struct arena *const arena = transfer->body.arena;
    transfer->header_bytes += length;
    if (transfer->header_bytes > MAX_HEADER_BYTES)
        return refuse_size(transfer, "headers", MAX_HEADER_BYTES);
    const char *const line = text_trim(arena, text_slice(arena, bytes, length));
    /* A status line starts afresh, as an interim response may have come before. */
    if (text_starts(line, "HTTP/"))
        transfer->response.headers.count = 0;
    else if (*line)
        texts_add(arena, &transfer->response.headers, line);
    return length;
}

/*
 * libcurl calls this when it is connected and about to send. It comes a second time when a reused connection
 * died unanswered, though the server may have acted. Refusing here, unlike refusing to rewind the body, also
 * covers a request that has none.
 */
static int on_sending(void *context, UNUSED char *remote_ip, UNUSED char *local_ip, UNUSED int remote_port,
                      UNUSED int local_port)
{
    struct transfer *const transfer = context;
    if (transfer->response.maybe_sent && !transfer->repeatable) {
        transfer->response.failure = "the connection closed before any answer";
        return CURL_PREREQFUNC_ABORT;
    }
    transfer->response.maybe_sent = true;
    return CURL_PREREQFUNC_OK;
}

static void set_callbacks(struct transfer *transfer, CURL *handle)
{
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->curl_message);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, on_sending);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, transfer);
}

static void set_route(CURL *handle, const struct http_request *request)
{
    const int64_t timeout = request->timeout > 0 ? request->timeout : DEFAULT_TIMEOUT;
    curl_easy_setopt(handle, CURLOPT_URL, request->url);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_DEFAULT_PROTOCOL, "https");
    /* An HTTP/2 connection outlives a timeout, so every retry would go down the same dead one. */
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle, CURLOPT_UNIX_SOCKET_PATH, request->unix_socket);
    if (request->unix_socket || http_is_loopback(request->url))
        curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)MIN(timeout, INT32_MAX));
    curl_easy_setopt(handle, CURLOPT_CONNECT_ONLY, (long)request->connect_only);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Leaves an unfinished name lookup to its thread instead of waiting for it. */
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
#endif
}

static void set_content(struct transfer *transfer, CURL *handle, const struct http_request *request)
{
    const char *const method = text_or(request->method, request->body ? "POST" : "GET");
    transfer->repeatable = text_equal(method, "GET") || text_equal(method, "HEAD");
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(handle, CURLOPT_NOBODY, (long)text_equal(method, "HEAD"));
    if (transfer->repeatable)
        return;
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)(request->body ? request->length : 0));
    curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, request->body ? request->body : "");
}

static void add_header(struct transfer *transfer, const char *line)
{
    if (strpbrk(line, "\r\n"))
        transfer->response.failure = "a header of the request holds a line break";
    else
        transfer->headers = memory_checked(curl_slist_append(transfer->headers, line));
}

static void free_headers(void *headers)
{
    curl_slist_free_all(headers);
}

static void set_headers(struct transfer *transfer, CURL *handle, const struct texts *headers)
{
    ARRAY_EACH (line, headers)
        add_header(transfer, *line);
    /* An empty value takes away libcurl's own header, and leaves the caller's. */
    add_header(transfer, "Expect:");
    add_header(transfer, "Content-Type:");
    arena_defer(transfer->body.arena, free_headers, transfer->headers);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
}

struct transfer *transfer_new(struct arena *arena, CURL *handle, const struct http_request *request)
{
    struct transfer *const transfer = ARENA_NEW(arena, struct transfer);
    transfer->body.arena = arena;
    transfer->max_response = request->max_response ? request->max_response : DEFAULT_MAX_RESPONSE;
    set_callbacks(transfer, handle);
    set_route(handle, request);
    set_content(transfer, handle, request);
    set_headers(transfer, handle, &request->headers);
    return transfer;
}

void transfer_finish(struct transfer *transfer, CURL *handle, CURLcode result)
{
    struct http_response *const response = &transfer->response;
    long status = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    response->status = (int)status;
    if (result != CURLE_OK && !response->failure)
        response->failure = text_or(transfer->curl_message, curl_easy_strerror(result));
    response->body = response->failure ? "" : buffer_text(&transfer->body);
    response->length = response->failure ? 0 : transfer->body.length;
}
