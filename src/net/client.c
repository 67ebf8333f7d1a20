#include "net/client.h"

#include <curl/curl.h>
#include <event2/event.h>
#include <string.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "net/alarm.h"

enum {
    DEFAULT_TIMEOUT = 30 * SECOND,
    DEFAULT_MAX_RESPONSE = 16 * 1024 * 1024,
    MAX_HEADER_BYTES = 128 * 1024,
    SPARE_HANDLES = 64,
    KEPT_CONNECTIONS = 128,
};

struct http_call {
    TAILQ_ENTRY(http_call) link;
    struct http_client *client;
    struct arena *arena;
    CURL *handle;
    struct http_response response;
    struct buffer body;
    struct curl_slist *headers;
    size_t max_response, header_bytes;
    bool repeatable;
    char curl_message[CURL_ERROR_SIZE];
    http_callback *callback;
    void *context;
};

struct http_client {
    struct event_base *base;
    CURLM *multi;
    struct arena *arena;
    struct alarm *timer, *report_ended;
    TAILQ_HEAD(, http_call) running;
    CURL *spare[SPARE_HANDLES];
    size_t spare_count;
    bool closing;
};

static const char cancelled[] = "cancelled by a shutdown";

static size_t refuse_size(struct http_call *call, const char *part, size_t limit)
{
    call->response.failure =
        text_format(call->arena, "the response has more than %zu bytes of %s", limit, part);
    return 0;
}

static size_t on_body(char *bytes, UNUSED size_t one, size_t length, void *context)
{
    struct http_call *const call = context;
    if (length > call->max_response - call->body.length)
        return refuse_size(call, "body", call->max_response);
    buffer_add_bytes(&call->body, bytes, length);
    return length;
}

static size_t on_header(char *bytes, UNUSED size_t one, size_t length, void *context)
{
    struct http_call *const call = context;
    struct arena *const arena = call->arena;
    call->header_bytes += length;
    if (call->header_bytes > MAX_HEADER_BYTES)
        return refuse_size(call, "headers", MAX_HEADER_BYTES);
    const char *const line = text_trim(arena, text_slice(arena, bytes, length));
    /* A status line discards the headers so far, which were those of an interim response. */
    if (text_starts(line, "HTTP/"))
        call->response.headers.count = 0;
    else if (*line)
        texts_add(arena, &call->response.headers, line);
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
    struct http_call *const call = context;
    if (call->response.maybe_sent && !call->repeatable) {
        call->response.failure = "the connection closed before any answer";
        return CURL_PREREQFUNC_ABORT;
    }
    call->response.maybe_sent = true;
    return CURL_PREREQFUNC_OK;
}

static void set_connection(CURL *handle, const struct http_request *request)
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
    /* Leaves an unfinished name lookup to its thread instead of waiting for it. */
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
}

static void set_content(struct http_call *call, const struct http_request *request)
{
    const char *const method = text_or(request->method, request->body ? "POST" : "GET");
    call->repeatable = text_equal(method, "GET") || text_equal(method, "HEAD");
    curl_easy_setopt(call->handle, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(call->handle, CURLOPT_NOBODY, (long)text_equal(method, "HEAD"));
    if (call->repeatable)
        return;
    curl_easy_setopt(call->handle, CURLOPT_POSTFIELDSIZE_LARGE,
                     (curl_off_t)(request->body ? request->length : 0));
    curl_easy_setopt(call->handle, CURLOPT_COPYPOSTFIELDS, request->body ? request->body : "");
}

static void add_header(struct http_call *call, const char *line)
{
    if (strpbrk(line, "\r\n"))
        call->response.failure = "a header of the request holds a line break";
    else
        call->headers = memory_checked(curl_slist_append(call->headers, line));
}

static void free_headers(void *headers)
{
    curl_slist_free_all(headers);
}

static void set_headers(struct http_call *call, const struct texts *headers)
{
    ARRAY_EACH (line, headers)
        add_header(call, *line);
    /* An empty value takes away libcurl's own header, and leaves the caller's. */
    add_header(call, "Expect:");
    add_header(call, "Content-Type:");
    arena_defer(call->arena, free_headers, call->headers);
    curl_easy_setopt(call->handle, CURLOPT_HTTPHEADER, call->headers);
    curl_easy_setopt(call->handle, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
}

/*
 * Sets up a clean handle, which must be reset or freed before the arena is. A request that cannot be sent
 * has its response.failure already.
 */
static struct http_call *call_new(struct arena *arena, CURL *handle, const struct http_request *request)
{
    struct http_call *const call = ARENA_NEW(arena, struct http_call);
    call->arena = call->body.arena = arena;
    call->handle = handle;
    call->max_response = request->max_response ? request->max_response : DEFAULT_MAX_RESPONSE;
    curl_easy_setopt(handle, CURLOPT_PRIVATE, call);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, call->curl_message);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, call);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, call);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, on_sending);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, call);
    set_connection(handle, request);
    set_content(call, request);
    set_headers(call, &request->headers);
    return call;
}

static void complete_response(struct http_call *call, CURLcode result)
{
    struct http_response *const response = &call->response;
    long status = 0;
    curl_easy_getinfo(call->handle, CURLINFO_RESPONSE_CODE, &status);
    response->status = (int)status;
    if (result != CURLE_OK && !response->failure)
        response->failure = text_or(call->curl_message, curl_easy_strerror(result));
    response->body = response->failure ? "" : buffer_text(&call->body);
    response->length = response->failure ? 0 : call->body.length;
}

static void finish(struct http_call *call, CURLcode result)
{
    struct http_client *const client = call->client;
    TAILQ_REMOVE(&client->running, call, link);
    curl_multi_remove_handle(client->multi, call->handle);
    complete_response(call, result);
    if (client->spare_count == SPARE_HANDLES) {
        curl_easy_cleanup(call->handle);
    } else {
        curl_easy_reset(call->handle);
        client->spare[client->spare_count++] = call->handle;
    }
    call->callback(&call->response, call->context);
    arena_free(call->arena);
}

static void on_ended(void *context)
{
    const struct http_client *const client = context;
    int count;
    for (const CURLMsg *message; (message = curl_multi_info_read(client->multi, &count));) {
        char *call = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);
        finish((struct http_call *)call, message->data.result);
    }
}

static void advance(struct http_client *client, curl_socket_t socket, int readiness)
{
    int running;
    curl_multi_socket_action(client->multi, socket, readiness, &running);
    on_ended(client);
}

static void on_socket(evutil_socket_t socket, short what, void *client)
{
    advance(client, socket,
            (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static void on_timer(void *client)
{
    advance(client, CURL_SOCKET_TIMEOUT, 0);
}

static int watch_socket(UNUSED CURL *handle, curl_socket_t socket, int wanted, void *context, void *old_event)
{
    struct http_client *const client = context;
    if (old_event)
        event_free(old_event);
    struct event *event = NULL;
    if (wanted != CURL_POLL_REMOVE) {
        const int what = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
        event =
            memory_checked(event_new(client->base, socket, (short)(what | EV_PERSIST), on_socket, client));
        event_add(event, NULL);
    }
    curl_multi_assign(client->multi, socket, event);
    return 0;
}

static int set_timer(UNUSED CURLM *multi, long wait, void *timer)
{
    alarm_set(timer, wait < 0 ? UNLIMITED : wait);
    return 0;
}

struct http_client *http_client_new(struct event_base *base)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    struct arena *const arena = arena_new();
    struct http_client *const client = ARENA_MAKE(arena, struct http_client, .arena = arena, .base = base);
    client->multi = memory_checked(curl_multi_init());
    client->timer = alarm_new_timer(arena, base, on_timer, client);
    client->report_ended = alarm_new_timer(arena, base, on_ended, client);
    TAILQ_INIT(&client->running);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client->timer);
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
    return client;
}

void http_abort(struct http_call *call, const char *failure)
{
    call->response.failure = text_or(call->response.failure, failure);
    finish(call, CURLE_OK);
}

void http_client_free(struct http_client *client)
{
    if (!client)
        return;
    client->closing = true;
    while (!TAILQ_EMPTY(&client->running))
        http_abort(TAILQ_FIRST(&client->running), cancelled);
    while (client->spare_count)
        curl_easy_cleanup(client->spare[--client->spare_count]);
    curl_multi_cleanup(client->multi);
    arena_free(client->arena);
}

struct http_call *http_send(struct http_client *client, const struct http_request *request,
                            http_callback *callback, void *context)
{
    CURL *const handle =
        client->spare_count ? client->spare[--client->spare_count] : memory_checked(curl_easy_init());
    struct http_call *const call = call_new(arena_new(), handle, request);
    call->client = client;
    call->callback = callback;
    call->context = context;
    if (client->closing)
        call->response.failure = cancelled;
    /* Without a URL it ends before it connects, and is called back like any other. */
    if (call->response.failure)
        curl_easy_setopt(handle, CURLOPT_URL, NULL);
    /* On a clean handle, and outside libcurl's callbacks, this fails only for lack of memory. */
    if (curl_multi_add_handle(client->multi, handle) != CURLM_OK)
        memory_checked(NULL);
    TAILQ_INSERT_TAIL(&client->running, call, link);
    /* Send now, ahead of the replies that the loop has to write. Callbacks wait for its next turn. */
    curl_multi_socket_action(client->multi, CURL_SOCKET_TIMEOUT, 0, &(int){0});
    alarm_fire(client->report_ended);
    return call;
}

bool http_fetch(struct arena *arena, const struct http_request *request, struct http_response *response)
{
    struct http_call *const call = call_new(arena, memory_checked(curl_easy_init()), request);
    complete_response(call, call->response.failure ? CURLE_OK : curl_easy_perform(call->handle));
    curl_easy_cleanup(call->handle);
    *response = call->response;
    return !response->failure;
}
