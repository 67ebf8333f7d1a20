#include "net/server.h"

#include <errno.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <signal.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/metrics.h"
#include "net/alarm.h"
#include "net/listener.h"
#include "net/wire.h"

enum {
    /* A third of the open files for each of two listeners, and a third for the store and outgoing calls. */
    SHARES_OF_FILES = 3,
    RETRY_TIME = 10,
    /* Closing with bytes unread resets the connection, and the peer may lose our answer. */
    LINGER_TIME = 10 * SECOND,
    /* No connection is dropped sooner, or a burst would push out prompt clients before they are read. */
    GRACE_MICROSECONDS = 50 * 1000,
    /* Granted in a drain, since a client whose new connection is closed does not try again. */
    FIRST_REQUEST_TIME = SECOND,
    STATUS_TIMEOUT = 408,
};

/* What the server turned away without asking the handler. */
enum server_refusal {
    SERVER_MALFORMED, /* not HTTP that we can read, or headers past max_headers */
    SERVER_TOO_LARGE, /* a body past max_body */
    SERVER_TOO_SLOW,  /* past request_timeout */
    SERVER_CROWDED,   /* dropped to make room for a connection or for bytes */
    SERVER_REFUSAL_COUNT,
};
static const char *const refusal_names[] = {"malformed", "too_large", "too_slow", "crowded", NULL};

enum state {
    STATE_NEW,    /* evhttp is still setting it up */
    STATE_UNUSED, /* before its first request */
    STATE_IDLE,
    STATE_READING,
    STATE_HELD, /* the handler has its request */
    STATE_WRITING,
    STATE_LINGERING, /* after the last reply, until the peer closes */
};

struct connection {
    TAILQ_ENTRY(connection) link;
    struct arena *arena;
    struct server *server;
    struct wire wire;
    struct alarm *timer;
    struct event *readable, *writable;
    const char *client;
    enum state state;
    int64_t since;  /* in steady microseconds */
    size_t charged; /* its part of server->buffered */
    struct request *request;
};

struct server {
    LIST_ENTRY(server) link;
    struct arena *arena;
    struct event_base *base;
    struct server_options options;
    server_handler *handler;
    void *handler_context;
    struct listener listener;
    struct evhttp *http;
    struct evhttp_bound_socket *bound;    /* NULL once it has stopped accepting, and so is draining */
    struct evhttp_request *parsed;        /* on its way out of evhttp */
    TAILQ_HEAD(, connection) connections; /* by when each entered its state */
    size_t count, buffered;
    struct alarm *make_room;
    bool paused, accept_failed;
    struct log_quota refusals[SERVER_REFUSAL_COUNT], accept_failures;
};

/* libevent hands a listener's error callback evhttp's argument, not ours, so the server is looked up here. */
static _Thread_local LIST_HEAD(, server) servers;

static void count_refusal(struct server *server, enum server_refusal refusal, const char *client,
                          const char *reason)
{
    listener_warn(&server->listener, &server->refusals[refusal], "request_refused", client, reason);
    if (server->options.counts_refusals)
        metric_add(METRIC_REFUSALS, METRIC_LABELS(refusal_names[refusal]), 1);
}

static bool is_crowded(const struct server *server)
{
    return server->accept_failed || server->count > server->options.max_connections;
}

/* One connection past the limit gets in. Others wait in the backlog until there is room again. */
static void pace_listener(struct server *server)
{
    if (!server->bound || server->paused == is_crowded(server))
        return;
    struct evconnlistener *const listener = evhttp_bound_socket_get_listener(server->bound);
    server->paused = !server->paused;
    (server->paused ? evconnlistener_disable : evconnlistener_enable)(listener);
    alarm_set(server->make_room, server->paused ? 0 : UNLIMITED);
}

static void charge(struct connection *connection, size_t cost)
{
    connection->server->buffered = connection->server->buffered - connection->charged + cost;
    connection->charged = cost;
}

static void enter(struct connection *connection, enum state state, int64_t wait)
{
    struct server *const server = connection->server;
    connection->state = state;
    connection->since = clock_steady_microseconds();
    TAILQ_REMOVE(&server->connections, connection, link);
    TAILQ_INSERT_TAIL(&server->connections, connection, link);
    charge(connection, connection->wire.cost);
    alarm_set(connection->timer, wait);
}

static void close_connection(struct connection *connection)
{
    struct server *const server = connection->server;
    if (connection->state == STATE_NEW && !connection->wire.http)
        wire_attach(&connection->wire);
    if (connection->request)
        request_orphan(connection->request);
    charge(connection, 0);
    server->count--;
    TAILQ_REMOVE(&server->connections, connection, link);
    if (connection->readable) {
        event_free(connection->readable);
        event_free(connection->writable);
    }
    wire_close(&connection->wire);
    arena_free(connection->arena);
    pace_listener(server);
}

static void refuse(struct connection *connection, enum server_refusal refusal, int status, const char *reason)
{
    SCOPED_ARENA(arena);
    wire_refuse(&connection->wire, status, json_print(arena, request_reason(arena, "refused", reason)));
    enter(connection, STATE_LINGERING, LINGER_TIME);
    count_refusal(connection->server, refusal, connection->client, reason);
}

/* evhttp gives only a status, and each stands for two causes. */
static void refuse_unreadable(struct connection *connection, int status)
{
    const struct server_options *const options = &connection->server->options;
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

/* The cost is bytes times age, so that a large but prompt delivery outlasts smaller, slow ones. */
static struct connection *costliest_reader(const struct server *server)
{
    const int64_t now = clock_steady_microseconds();
    struct connection *costliest = NULL, *connection;
    double highest = 0;
    TAILQ_FOREACH (connection, &server->connections, link) {
        const double cost = (double)connection->charged * (double)(now - connection->since + 1);
        if (connection->state == STATE_READING && cost > highest) {
            highest = cost;
            costliest = connection;
        }
    }
    return costliest;
}

/* The write waits for the caller to return, so that a reply never runs a handler for the next request. */
static void on_replying(void *context)
{
    struct connection *const connection = context;
    const struct server *const server = connection->server;
    if (!server->bound || server->count > server->options.max_connections)
        request_add_header(connection->request, "Connection", "close");
    connection->request = NULL;
    enter(connection, STATE_WRITING, server->options.idle_timeout);
    event_active(connection->writable, EV_WRITE, 0);
}

static void parse(struct connection *connection)
{
    struct server *const server = connection->server;
    if (connection->state == STATE_UNUSED || connection->state == STATE_IDLE)
        enter(connection, STATE_READING, server->options.request_timeout);
    server->parsed = NULL;
    const int status = wire_parse(&connection->wire);
    if (status)
        refuse_unreadable(connection, status);
    /* evhttp has no limit for the line that gives a chunk's size. */
    else if (!server->parsed &&
             wire_unparsed(&connection->wire) > MAX(server->options.max_body, server->options.max_headers))
        refuse_unreadable(connection, HTTP_ENTITYTOOLARGE);
    charge(connection, connection->wire.cost);
    /* This very connection may be among those refused. */
    for (struct connection *reader;
         server->buffered > server->options.max_buffered && (reader = costliest_reader(server));)
        refuse(reader, SERVER_CROWDED, HTTP_SERVUNAVAIL, "the memory for waiting requests is full");
    if (!server->parsed || connection->state != STATE_READING)
        return;
    const char *const fault = request_framing_fault(server->parsed);
    if (fault) {
        refuse(connection, SERVER_MALFORMED, HTTP_BADREQUEST, fault);
        return;
    }
    enter(connection, STATE_HELD, UNLIMITED);
    connection->request =
        request_new(server->parsed, connection->client, connection->wire.socket, on_replying, connection);
    server->handler(connection->request, server->handler_context);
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
    if (!connection->wire.http || !connection->server->bound) {
        wire_end(&connection->wire);
        enter(connection, STATE_LINGERING, LINGER_TIME);
        return;
    }
    enter(connection, STATE_IDLE, connection->server->options.idle_timeout);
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
    struct server *const server = connection->server;
    const int socket = connection->wire.socket;
    connection->client = listener_peer(connection->arena, socket);
    connection->readable =
        memory_checked(event_new(server->base, socket, EV_READ | EV_PERSIST, on_readable, connection));
    connection->writable = memory_checked(event_new(server->base, socket, EV_WRITE, on_writable, connection));
    event_priority_set(connection->writable, 0);
    event_add(connection->readable, NULL);
    enter(connection, STATE_UNUSED, server->bound ? server->options.idle_timeout : FIRST_REQUEST_TIME);
}

static void on_timer(void *context)
{
    struct connection *const connection = context;
    if (connection->state == STATE_NEW && wire_attach(&connection->wire)) {
        attach(connection);
    } else if (connection->state == STATE_READING) {
        SCOPED_ARENA(arena);
        const char *const limit = duration_format(arena, connection->server->options.request_timeout);
        refuse(connection, SERVER_TOO_SLOW, STATUS_TIMEOUT,
               text_format(arena, "the request took over %s to arrive", limit));
    } else {
        close_connection(connection);
    }
}

static void on_parsed(struct evhttp_request *parsed, void *server)
{
    ((struct server *)server)->parsed = parsed;
}

static struct bufferevent *on_accepted(struct event_base *base, void *context)
{
    struct server *const server = context;
    struct arena *const arena = arena_new();
    struct connection *const connection =
        ARENA_MAKE(arena, struct connection, .arena = arena, .server = server);
    connection->timer = alarm_new_timer(arena, base, on_timer, connection);
    /* This runs when evhttp has returned, and before the loop looks at any socket. */
    alarm_fire(connection->timer);
    TAILQ_INSERT_TAIL(&server->connections, connection, link);
    server->count++;
    pace_listener(server);
    return wire_open(&connection->wire, base);
}

/* Closes the one that has waited longest on its client. False if all are held or only just heard from. */
static bool drop_oldest(struct server *server)
{
    static const char reason[] = "there are too many connections, and this one had waited longest";
    struct connection *oldest = TAILQ_FIRST(&server->connections);
    while (oldest && (oldest->state == STATE_HELD || oldest->state == STATE_NEW))
        oldest = TAILQ_NEXT(oldest, link);
    if (!oldest || clock_steady_microseconds() - oldest->since < GRACE_MICROSECONDS)
        return false;
    if (oldest->state == STATE_READING)
        refuse(oldest, SERVER_CROWDED, HTTP_SERVUNAVAIL, reason);
    else if (oldest->state != STATE_LINGERING)
        count_refusal(server, SERVER_CROWDED, oldest->client, reason);
    close_connection(oldest);
    return true;
}

static void on_make_room(void *context)
{
    struct server *const server = context;
    /* Files may have come free elsewhere in the process, so accepting is tried again in any case. */
    server->accept_failed = false;
    if (is_crowded(server) && !drop_oldest(server))
        alarm_set(server->make_room, RETRY_TIME);
    pace_listener(server);
}

static void on_accept_error(UNUSED struct evconnlistener *listener, void *http)
{
    const int cause = errno;
    struct server *server = LIST_FIRST(&servers);
    while (server->http != http)
        server = LIST_NEXT(server, link);
    listener_warn(&server->listener, &server->accept_failures, "accept_failed", NULL, strerror(cause));
    if ((cause == EMFILE || cause == ENFILE) && drop_oldest(server))
        return;
    server->accept_failed = true;
    pace_listener(server);
    alarm_set(server->make_room, RETRY_TIME);
}

struct server *server_new(struct event_base *base, const struct server_options *options,
                          server_handler *handler, void *context, struct error *error)
{
    struct arena *const arena = arena_new();
    struct server *const server =
        ARENA_MAKE(arena, struct server, .arena = arena, .base = base, .options = *options,
                   .handler = handler, .handler_context = context);
    const size_t files = listener_raise_file_limit();
    server->options.max_connections = MIN(options->max_connections, files / SHARES_OF_FILES);
    server->options.max_buffered =
        MAX(options->max_buffered, options->max_body + options->max_headers + WIRE_READ_SIZE);
    if (!listener_open(arena, options->name, options->listen, &server->listener, error)) {
        error_set(error, "the %s listener cannot use %s: %s", options->name, options->listen, error->message);
        arena_free(arena);
        return NULL;
    }
    if (options->counts_refusals)
        metric_declare(METRIC_REFUSALS, refusal_names);
    signal(SIGPIPE, SIG_IGN);
    TAILQ_INIT(&server->connections);
    server->options.listen = address_format(arena, &server->listener.address);
    server->make_room = alarm_new_timer(arena, base, on_make_room, server);
    struct evhttp *const http = server->http = memory_checked(evhttp_new(base));
    evhttp_set_max_body_size(http, (ev_ssize_t)server->options.max_body);
    evhttp_set_max_headers_size(http, (ev_ssize_t)server->options.max_headers);
    evhttp_set_allowed_methods(http, request_methods());
    evhttp_set_default_content_type(http, NULL);
    evhttp_set_bevcb(http, on_accepted, server);
    evhttp_set_gencb(http, on_parsed, server);
    server->bound = memory_checked(evhttp_accept_socket_with_handle(http, server->listener.socket));
    evconnlistener_set_error_cb(evhttp_bound_socket_get_listener(server->bound), on_accept_error);
    LIST_INSERT_HEAD(&servers, server, link);
    return server;
}

size_t server_max_connections(const struct server *server)
{
    return server->options.max_connections;
}

const char *server_address(const struct server *server)
{
    return server->options.listen;
}

void server_stop_accepting(struct server *server)
{
    if (!server->bound)
        return;
    if (server->listener.address.unix_socket && !server->listener.was_passed)
        unlink(server->listener.address.unix_socket);
    evhttp_del_accept_socket(server->http, server->bound);
    server->bound = NULL;
    alarm_set(server->make_room, UNLIMITED);
    for (struct connection *connection = TAILQ_FIRST(&server->connections), *next; connection;
         connection = next) {
        next = TAILQ_NEXT(connection, link);
        if (connection->state == STATE_IDLE)
            close_connection(connection);
        else if (connection->state == STATE_UNUSED)
            alarm_set(connection->timer, FIRST_REQUEST_TIME);
    }
}

bool server_is_drained(const struct server *server)
{
    const struct connection *connection;
    TAILQ_FOREACH (connection, &server->connections, link)
        if (connection->state != STATE_IDLE && connection->state != STATE_LINGERING)
            return false;
    return true;
}

void server_free(struct server *server)
{
    server_stop_accepting(server);
    for (struct connection *connection = TAILQ_FIRST(&server->connections), *next; connection;
         connection = next) {
        next = TAILQ_NEXT(connection, link);
        if (connection->state == STATE_WRITING)
            wire_write(&connection->wire);
        close_connection(connection);
    }
    evhttp_free(server->http);
    LIST_REMOVE(server, link);
    arena_free(server->arena);
}
