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

struct http_call {
    TAILQ_ENTRY(http_call) link;
    struct calls *list; /* the one that it is in */
    struct http_client *client;
    struct arena *arena;
    CURL *handle;
    struct transfer *transfer;
    http_callback *callback;
    void *context;
};

TAILQ_HEAD(calls, http_call);

struct http_client {
    struct event_base *base;
    CURLM *multi;
    struct event *timer, *report_unsent, *report_ended;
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

static void finish(struct http_call *call, CURLcode result)
{
    struct http_client *const client = call->client;
    TAILQ_REMOVE(call->list, call, link);
    curl_multi_remove_handle(client->multi, call->handle);
    transfer_finish(call->transfer, call->handle, result);
    return_handle(client, call->handle);
    call->callback(&call->transfer->response, call->context);
    arena_free(call->arena);
}

static void on_ended(UNUSED evutil_socket_t socket, UNUSED short what, void *context)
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
    on_ended(-1, 0, client);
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
    for (struct http_call *call = TAILQ_FIRST(&due); call; call = TAILQ_NEXT(call, link))
        call->list = &due;
    while (!TAILQ_EMPTY(&due))
        finish(TAILQ_FIRST(&due), CURLE_OK);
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
    client->report_ended = memory_checked(evtimer_new(base, on_ended, client));
    TAILQ_INIT(&client->running);
    TAILQ_INIT(&client->unsent);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
    return client;
}

void http_abort(struct http_call *call, const char *failure)
{
    call->transfer->response.failure = text_or(call->transfer->response.failure, failure);
    finish(call, CURLE_OK);
}

void http_client_free(struct http_client *client)
{
    if (!client)
        return;
    client->closing = true;
    while (!TAILQ_EMPTY(&client->running))
        http_abort(TAILQ_FIRST(&client->running), cancelled);
    while (!TAILQ_EMPTY(&client->unsent))
        http_abort(TAILQ_FIRST(&client->unsent), cancelled);
    while (client->spare_count)
        curl_easy_cleanup(take_handle(client));
    curl_multi_cleanup(client->multi);
    event_free(client->timer);
    event_free(client->report_unsent);
    event_free(client->report_ended);
    free(client);
}

/* Gives the reason if the call could not start. */
static const char *start(struct http_client *client, struct http_call *call)
{
    if (client->closing)
        return cancelled;
    curl_easy_setopt(call->handle, CURLOPT_PRIVATE, call);
    const CURLMcode result = curl_multi_add_handle(client->multi, call->handle);
    return result == CURLM_OK ? NULL : curl_multi_strerror(result);
}

/* Sends at once, ahead of the answers that the loop has to write. What ends is reported at its next turn. */
static void set_off(const struct http_client *client)
{
    int running;
    curl_multi_socket_action(client->multi, CURL_SOCKET_TIMEOUT, 0, &running);
    event_active(client->report_ended, EV_TIMEOUT, 0);
}

struct http_call *http_send(struct http_client *client, const struct http_request *request,
                            http_callback *callback, void *context)
{
    struct arena *const arena = arena_new();
    struct http_call *const call = ARENA_NEW(arena, struct http_call);
    *call = (struct http_call){.client = client,
                               .arena = arena,
                               .handle = take_handle(client),
                               .callback = callback,
                               .context = context};
    call->transfer = transfer_new(arena, call->handle, request);
    struct http_response *const response = &call->transfer->response;
    if (!response->failure)
        response->failure = start(client, call);
    call->list = response->failure ? &client->unsent : &client->running;
    TAILQ_INSERT_TAIL(call->list, call, link);
    if (response->failure)
        evtimer_add(client->report_unsent, &(struct timeval){0});
    else
        set_off(client);
    return call;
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
