#include "net/connection.h"

#include <event2/event.h>

#include "base/clock.h"
#include "net/listener.h"
#include "net/request_private.h"
#include "net/wire.h"

enum {
    /* Closing with bytes unread resets the connection, and the peer may lose our answer. */
    LINGER_TIME = 10 * SECOND,
    /* So long a client may always take, or a burst would push out prompt ones before they are read. */
    GRACE_MICROSECONDS = 50 * 1000,
    /* In a drain. A client takes a new connection that closes for a refusal, and does not try again. */
    FIRST_REQUEST_TIME = SECOND,
    STATUS_TIMEOUT = 408,
};

enum state {
    STATE_NEW,    /* evhttp is still setting it up */
    STATE_UNUSED, /* before its first request */
    STATE_IDLE,
    STATE_READING,
    STATE_HELD,
    STATE_WRITING,
    STATE_LINGERING,
};

struct connection {
    TAILQ_ENTRY(connection) link;
    struct arena *arena;
    struct connections *all;
    struct wire wire;
    struct event *timer, *readable, *writable;
    const char *client;
    enum state state;
    int64_t since;  /* in steady microseconds */
    size_t charged; /* its part of all->buffered */
    struct request *request;
};

static bool is_unanswered(enum state state)
{
    return state != STATE_IDLE && state != STATE_LINGERING;
}

static void set_deadline(struct connection *connection, int64_t wait)
{
    if (wait == UNLIMITED)
        evtimer_del(connection->timer);
    else
        evtimer_add(connection->timer, (&(struct timeval){wait / SECOND, wait % SECOND * 1000}));
}

static void charge(struct connection *connection, size_t cost)
{
    connection->all->buffered = connection->all->buffered - connection->charged + cost;
    connection->charged = cost;
}

static void enter(struct connection *connection, enum state state, int64_t wait)
{
    struct connections *const all = connection->all;
    all->unanswered = all->unanswered - is_unanswered(connection->state) + is_unanswered(state);
    connection->state = state;
    connection->since = clock_steady_microseconds();
    TAILQ_REMOVE(&all->list, connection, link);
    TAILQ_INSERT_TAIL(&all->list, connection, link);
    charge(connection, connection->wire.cost);
    set_deadline(connection, wait);
}

static void close_connection(struct connection *connection)
{
    struct connections *const all = connection->all;
    if (connection->state == STATE_NEW && !connection->wire.http)
        wire_attach(&connection->wire);
    if (connection->request)
        request_orphan(connection->request);
    charge(connection, 0);
    all->unanswered -= is_unanswered(connection->state);
    all->count--;
    TAILQ_REMOVE(&all->list, connection, link);
    event_free(connection->timer);
    if (connection->readable) {
        event_free(connection->readable);
        event_free(connection->writable);
    }
    wire_close(&connection->wire);
    arena_free(connection->arena);
    all->count_changed(all);
}

static void refuse(struct connection *connection, enum server_refusal refusal, int status, const char *reason)
{
    SCOPED_ARENA(arena);
    wire_refuse(&connection->wire, status, json_print(arena, request_reason(arena, "refused", reason)));
    enter(connection, STATE_LINGERING, LINGER_TIME);
    connection->all->refused(connection->all, refusal, connection->client, reason);
}

/* evhttp gives only a status, and each stands for two causes. */
static void refuse_unreadable(struct connection *connection, int status)
{
    const struct server_options *const options = connection->all->options;
    SCOPED_ARENA(arena);
    if (status == HTTP_ENTITYTOOLARGE)
        refuse(connection, SERVER_TOO_LARGE, status,
               text_format(arena, "the body is over the limit of %zu bytes, or badly chunked",
                           options->max_body));
    else if (status == HTTP_BADREQUEST)
        refuse(connection, SERVER_MALFORMED, status,
               text_format(arena,
                           "the request is not plain HTTP/1, or its headers are over the limit of %zu bytes",
                           options->max_headers));
    else
        refuse(connection, SERVER_MALFORMED, status,
               "the request's method or Expect header is not supported");
}

/* By bytes times age, so that a large but prompt delivery outlasts smaller ones that dawdle. */
static struct connection *costliest_reader(const struct connections *all)
{
    const int64_t now = clock_steady_microseconds();
    struct connection *costliest = NULL, *connection;
    double highest = 0;
    TAILQ_FOREACH (connection, &all->list, link) {
        const double cost = (double)connection->charged * (double)(now - connection->since + 1);
        if (connection->state == STATE_READING && cost > highest) {
            highest = cost;
            costliest = connection;
        }
    }
    return costliest;
}

/* May refuse this very connection. */
static void keep_within_memory(struct connection *connection)
{
    struct connections *const all = connection->all;
    charge(connection, connection->wire.cost);
    for (struct connection *reader;
         all->buffered > all->options->max_buffered && (reader = costliest_reader(all));)
        refuse(reader, SERVER_CROWDED, HTTP_SERVUNAVAIL, "the memory for waiting requests is full");
}

/* The write waits for the caller to return, so that a reply never runs a handler for the next request. */
static void on_replying(void *context)
{
    struct connection *const connection = context;
    const struct connections *const all = connection->all;
    if (all->draining || all->count > all->options->max_connections)
        request_add_header(connection->request, "Connection", "close");
    connection->request = NULL;
    enter(connection, STATE_WRITING, all->options->idle_timeout);
    event_active(connection->writable, EV_WRITE, 0);
}

static void hand_over(struct connection *connection, struct evhttp_request *parsed)
{
    const char *const fault = request_framing_fault(parsed);
    if (fault) {
        refuse(connection, SERVER_MALFORMED, HTTP_BADREQUEST, fault);
        return;
    }
    enter(connection, STATE_HELD, UNLIMITED);
    connection->request =
        request_new(parsed, connection->client, connection->wire.socket, on_replying, connection);
    connection->all->handler(connection->request, connection->all->handler_context);
}

static void on_parsed(struct evhttp_request *parsed, void *context)
{
    struct connections *const all = context;
    all->parsed = parsed;
}

static void parse(struct connection *connection)
{
    struct connections *const all = connection->all;
    if (connection->state == STATE_UNUSED || connection->state == STATE_IDLE)
        enter(connection, STATE_READING, all->options->request_timeout);
    all->parsed = NULL;
    const int status = wire_parse(&connection->wire);
    if (status)
        refuse_unreadable(connection, status);
    /* evhttp has no limit for the line that gives a chunk's size. */
    else if (!all->parsed &&
             wire_unparsed(&connection->wire) > MAX(all->options->max_body, all->options->max_headers))
        refuse_unreadable(connection, HTTP_ENTITYTOOLARGE);
    keep_within_memory(connection);
    if (all->parsed && connection->state == STATE_READING)
        hand_over(connection, all->parsed);
}

static void on_readable(UNUSED evutil_socket_t socket, UNUSED short what, void *context)
{
    struct connection *const connection = context;
    /* Few clients send or hang up before their answer, so only those cost a change of registration. */
    if (connection->state == STATE_HELD || connection->state == STATE_WRITING) {
        event_del(connection->readable);
        return;
    }
    const enum wire_result result = wire_read(&connection->wire);
    if (result == WIRE_CLOSED)
        close_connection(connection);
    else if (result == WIRE_DONE && connection->state != STATE_LINGERING)
        parse(connection);
}

static void await_request(struct connection *connection)
{
    event_add(connection->readable, NULL);
    if (!connection->wire.http || connection->all->draining) {
        wire_end(&connection->wire);
        enter(connection, STATE_LINGERING, LINGER_TIME);
        return;
    }
    enter(connection, STATE_IDLE, connection->all->options->idle_timeout);
    /* At once, or evhttp would get to a pipelined request by itself. */
    if (wire_unparsed(&connection->wire))
        parse(connection);
}

static void on_writable(UNUSED evutil_socket_t socket, UNUSED short what, void *context)
{
    struct connection *const connection = context;
    const enum wire_result result = wire_write(&connection->wire);
    if (result == WIRE_CLOSED) {
        close_connection(connection);
    } else if (result == WIRE_BLOCKED) {
        event_add(connection->writable, NULL);
    } else {
        wire_next(&connection->wire);
        await_request(connection);
    }
}

static void attach(struct connection *connection)
{
    struct event_base *const base = connection->all->base;
    const int socket = connection->wire.socket;
    connection->client = listener_peer(connection->arena, socket);
    connection->readable =
        memory_checked(event_new(base, socket, EV_READ | EV_PERSIST, on_readable, connection));
    connection->writable = memory_checked(event_new(base, socket, EV_WRITE, on_writable, connection));
    event_priority_set(connection->writable, 0);
    event_add(connection->readable, NULL);
    enter(connection, STATE_UNUSED,
          connection->all->draining ? FIRST_REQUEST_TIME : connection->all->options->idle_timeout);
}

static void on_timer(UNUSED evutil_socket_t socket, UNUSED short what, void *context)
{
    struct connection *const connection = context;
    if (connection->state == STATE_NEW && wire_attach(&connection->wire)) {
        attach(connection);
    } else if (connection->state == STATE_READING) {
        SCOPED_ARENA(arena);
        const char *const limit = duration_format(arena, connection->all->options->request_timeout);
        refuse(connection, SERVER_TOO_SLOW, STATUS_TIMEOUT,
               text_format(arena, "the request took over %s to arrive", limit));
    } else {
        close_connection(connection);
    }
}

static struct bufferevent *on_accepted(struct event_base *base, void *context)
{
    struct connections *const all = context;
    struct arena *const arena = arena_new();
    struct connection *const connection = ARENA_NEW(arena, struct connection);
    connection->arena = arena;
    connection->all = all;
    connection->timer = memory_checked(evtimer_new(base, on_timer, connection));
    /* This runs when evhttp has returned, and before the loop looks at any socket. */
    event_active(connection->timer, EV_TIMEOUT, 0);
    TAILQ_INSERT_TAIL(&all->list, connection, link);
    all->count++;
    all->unanswered++;
    all->count_changed(all);
    return wire_open(&connection->wire, base);
}

void connections_start(struct connections *all, struct evhttp *http)
{
    TAILQ_INIT(&all->list);
    evhttp_set_max_body_size(http, (ev_ssize_t)all->options->max_body);
    evhttp_set_max_headers_size(http, (ev_ssize_t)all->options->max_headers);
    evhttp_set_allowed_methods(http, request_methods());
    evhttp_set_default_content_type(http, NULL);
    evhttp_set_bevcb(http, on_accepted, all);
    evhttp_set_gencb(http, on_parsed, all);
}

bool connections_drop_one(struct connections *all)
{
    static const char reason[] = "there are too many connections, and this one had waited longest";
    struct connection *oldest = TAILQ_FIRST(&all->list);
    while (oldest && (oldest->state == STATE_HELD || oldest->state == STATE_NEW))
        oldest = TAILQ_NEXT(oldest, link);
    if (!oldest || clock_steady_microseconds() - oldest->since < GRACE_MICROSECONDS)
        return false;
    if (oldest->state == STATE_READING)
        refuse(oldest, SERVER_CROWDED, HTTP_SERVUNAVAIL, reason);
    else if (oldest->state != STATE_LINGERING)
        all->refused(all, SERVER_CROWDED, oldest->client, reason);
    close_connection(oldest);
    return true;
}

void connections_drain(struct connections *all)
{
    all->draining = true;
    for (struct connection *connection = TAILQ_FIRST(&all->list), *next; connection; connection = next) {
        next = TAILQ_NEXT(connection, link);
        if (connection->state == STATE_IDLE)
            close_connection(connection);
        else if (connection->state == STATE_UNUSED)
            set_deadline(connection, FIRST_REQUEST_TIME);
    }
}

void connections_close(struct connections *all)
{
    for (struct connection *connection = TAILQ_FIRST(&all->list), *next; connection; connection = next) {
        next = TAILQ_NEXT(connection, link);
        if (connection->state == STATE_WRITING)
            wire_write(&connection->wire);
        close_connection(connection);
    }
}
