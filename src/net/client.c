#include "net/client.h"

#include <event2/event.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "net/transfer.h"

enum {
    SPARE_HANDLES = 64,
    KEPT_CONNECTIONS = 128,
};

struct call {
    TAILQ_ENTRY(call) link;
    struct arena *arena;
    CURL *handle;
    struct transfer *transfer;
    http_callback *callback;
    void *context;
};

TAILQ_HEAD(calls, call);

struct http_client {
    struct event_base *base;
    CURLM *multi;
    struct event *timer, *report_unsent;
    struct calls running, unsent;
    CURL *spare[SPARE_HANDLES];
    size_t spare_count;
    bool closing;
};

static const char cancelled[] = "cancelled by a shutdown";

static CURL *take_handle(struct http_client *client)
{
    return client->spare_count ? client->spare[--client->spare_count] : memory_checked(curl_easy_init());
}

static void return_handle(struct http_client *client, CURL *handle)
{
    if (client->spare_count == SPARE_HANDLES) {
        curl_easy_cleanup(handle);
        return;
    }
    curl_easy_reset(handle);
    client->spare[client->spare_count++] = handle;
}

static void finish(struct http_client *client, struct calls *list, struct call *call, CURLcode result)
{
    TAILQ_REMOVE(list, call, link);
    curl_multi_remove_handle(client->multi, call->handle);
    transfer_finish(call->transfer, call->handle, result);
    return_handle(client, call->handle);
    call->callback(&call->transfer->response, call->context);
    arena_free(call->arena);
}

static void advance(struct http_client *client, curl_socket_t socket, int readiness)
{
    int count;
    curl_multi_socket_action(client->multi, socket, readiness, &count);
    for (const CURLMsg *message; (message = curl_multi_info_read(client->multi, &count));) {
        char *call = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);
        finish(client, &client->running, (struct call *)call, message->data.result);
    }
}

static void on_socket(evutil_socket_t socket, short what, void *client)
{
    advance(client, socket,
            (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static void on_timer(UNUSED evutil_socket_t socket, UNUSED short what, void *client)
{
    advance(client, CURL_SOCKET_TIMEOUT, 0);
}

/* Those that the callbacks add wait for the loop's next turn. */
static void on_unsent(UNUSED evutil_socket_t socket, UNUSED short what, void *context)
{
    struct http_client *const client = context;
    struct calls due = TAILQ_HEAD_INITIALIZER(due);
    TAILQ_CONCAT(&due, &client->unsent, link);
    while (!TAILQ_EMPTY(&due))
        finish(client, &due, TAILQ_FIRST(&due), CURLE_OK);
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

static int set_timer(UNUSED CURLM *multi, long wait, void *context)
{
    const struct http_client *const client = context;
    if (wait < 0)
        return evtimer_del(client->timer);
    return evtimer_add(client->timer, (&(struct timeval){wait / SECOND, wait % SECOND * 1000}));
}

struct http_client *http_client_new(struct event_base *base)
{
    transfer_init_library();
    struct http_client *const client = memory_checked(calloc(1, sizeof *client));
    client->base = base;
    client->multi = memory_checked(curl_multi_init());
    client->timer = memory_checked(evtimer_new(base, on_timer, client));
    client->report_unsent = memory_checked(evtimer_new(base, on_unsent, client));
    TAILQ_INIT(&client->running);
    TAILQ_INIT(&client->unsent);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
    return client;
}

void http_client_free(struct http_client *client)
{
    if (!client)
        return;
    client->closing = true;
    TAILQ_CONCAT(&client->unsent, &client->running, link);
    for (struct call *call; (call = TAILQ_FIRST(&client->unsent));) {
        call->transfer->response.failure = text_or(call->transfer->response.failure, cancelled);
        finish(client, &client->unsent, call, CURLE_OK);
    }
    while (client->spare_count)
        curl_easy_cleanup(take_handle(client));
    curl_multi_cleanup(client->multi);
    event_free(client->timer);
    event_free(client->report_unsent);
    free(client);
}

/* Gives the reason if the call could not start. */
static const char *start(struct http_client *client, struct call *call)
{
    if (client->closing)
        return cancelled;
    curl_easy_setopt(call->handle, CURLOPT_PRIVATE, call);
    const CURLMcode result = curl_multi_add_handle(client->multi, call->handle);
    return result == CURLM_OK ? NULL : curl_multi_strerror(result);
}

void http_send(struct http_client *client, const struct http_request *request, http_callback *callback,
               void *context)
{
    struct arena *const arena = arena_new();
    struct call *const call = ARENA_NEW(arena, struct call);
    *call = (struct call){
        .arena = arena, .handle = take_handle(client), .callback = callback, .context = context};
    call->transfer = transfer_new(arena, call->handle, request);
    struct http_response *const response = &call->transfer->response;
    if (!response->failure)
        response->failure = start(client, call);
    struct calls *const list = response->failure ? &client->unsent : &client->running;
    TAILQ_INSERT_TAIL(list, call, link);
    if (response->failure)
        evtimer_add(client->report_unsent, &(struct timeval){0});
}

bool http_fetch(struct arena *arena, const struct http_request *request, struct http_response *response)
{
    transfer_init_library();
    CURL *const handle = memory_checked(curl_easy_init());
    struct transfer *const transfer = transfer_new(arena, handle, request);
    transfer_finish(transfer, handle, transfer->response.failure ? CURLE_OK : curl_easy_perform(handle));
    curl_easy_cleanup(handle);
    *response = transfer->response;
    return !response->failure;
}
