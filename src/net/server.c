#include "net/server.h"

#include <errno.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "net/connection.h"
#include "net/listener.h"
#include "net/supervisor.h"
#include "net/wire.h"

enum {
    MEBIBYTE = 1024 * 1024,
    LOG_PAUSE_MICROSECONDS = 10 * 1000 * 1000,
    /* Two listeners, and as much again for the store and for calls out. */
    SHARES_OF_FILES = 3,
};

static const struct timeval retry_time = {.tv_usec = 10000};

const char *const server_refusal_names[] = {"malformed", "too_large", "too_slow", "crowded", NULL};

/* Strangers can cause warnings at will, so each kind is written only now and then, with a count. */
struct tally {
    int64_t count, quiet_until;
};

struct server {
    struct connections connections; /* first, so that its callbacks find the server */
    LIST_ENTRY(server) link;
    struct arena *arena;
    struct server_options options;
    struct address address;
    struct evhttp *http;
    struct evhttp_bound_socket *bound; /* NULL once it has stopped accepting */
    struct event *make_room;
    bool was_passed; /* the socket is a supervisor's, and outlives the process */
    bool paused, accept_failed;
    struct tally refusals[SERVER_REFUSAL_COUNT], accept_failures;
};

/* libevent hands a listener's error callback evhttp's argument, not ours, so the server is looked up here. */
static _Thread_local LIST_HEAD(, server) servers;

static void warn(const struct server *server, struct tally *tally, const char *event, const char *client,
                 const char *reason)
{
    const int64_t now = clock_steady_microseconds();
    tally->count++;
    if (now < tally->quiet_until)
        return;
    SCOPED_ARENA(arena);
    json_object *const line = log_begin(arena, LOG_LEVEL_WARNING, event);
    json_put_string(line, "listener", server->options.name);
    json_put_string(line, "client", client);
    json_put_string(line, "reason", reason);
    json_put_number(line, "count", tally->count);
    log_write(line);
    *tally = (struct tally){.quiet_until = now + LOG_PAUSE_MICROSECONDS};
}

static void on_refused(struct connections *all, enum server_refusal refusal, const char *client,
                       const char *reason)
{
    struct server *const server = (struct server *)all;
    warn(server, &server->refusals[refusal], "request_refused", client, reason);
    if (server->options.refused)
        server->options.refused(refusal, all->handler_context);
}

static bool is_crowded(const struct server *server)
{
    return server->accept_failed || server->connections.count > server->options.max_connections;
}

/* One connection past the limit gets in. Others wait in the backlog until there is room again. */
static void pace_listener(struct connections *all)
{
    struct server *const server = (struct server *)all;
    if (!server->bound || server->paused == is_crowded(server))
        return;
    struct evconnlistener *const listener = evhttp_bound_socket_get_listener(server->bound);
    server->paused = !server->paused;
    if (server->paused) {
        evconnlistener_disable(listener);
        evtimer_add(server->make_room, &(struct timeval){0});
    } else {
        evconnlistener_enable(listener);
        evtimer_del(server->make_room);
    }
}

static void on_make_room(UNUSED evutil_socket_t socket, UNUSED short what, void *context)
{
    struct server *const server = context;
    /* Files may have come free elsewhere in the process, so accepting is tried again in any case. */
    server->accept_failed = false;
    if (is_crowded(server) && !connections_drop_one(&server->connections))
        evtimer_add(server->make_room, &retry_time);
    pace_listener(&server->connections);
}

static void on_accept_error(UNUSED struct evconnlistener *listener, void *http)
{
    const int cause = errno;
    struct server *server = LIST_FIRST(&servers);
    while (server->http != http)
        server = LIST_NEXT(server, link);
    warn(server, &server->accept_failures, "accept_failed", NULL, strerror(cause));
    if ((cause == EMFILE || cause == ENFILE) && connections_drop_one(&server->connections))
        return;
    server->accept_failed = true;
    pace_listener(&server->connections);
    evtimer_add(server->make_room, &retry_time);
}

static size_t raise_file_limit(void)
{
    struct rlimit files = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &files);
    const struct rlimit raised = {files.rlim_max, files.rlim_max};
    return (size_t)(setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : files.rlim_cur);
}

#define OR_DEFAULT(value, fallback) ((value) ? (value) : (fallback))

static struct server_options with_defaults(struct arena *arena, struct server_options options, size_t files)
{
    options.name = text_copy(arena, text_or(options.name, "http"));
    options.max_body = OR_DEFAULT(options.max_body, (size_t)4 * MEBIBYTE);
    options.max_headers = OR_DEFAULT(options.max_headers, (size_t)32 * 1024);
    options.max_connections = MIN(OR_DEFAULT(options.max_connections, 1024), files / SHARES_OF_FILES);
    options.max_buffered = MAX(OR_DEFAULT(options.max_buffered, (size_t)64 * MEBIBYTE),
                               options.max_body + options.max_headers + WIRE_READ_SIZE);
    options.request_timeout = OR_DEFAULT(options.request_timeout, 10 * SECOND);
    options.idle_timeout = OR_DEFAULT(options.idle_timeout, 75 * SECOND);
    return options;
}

static void start_accepting(struct server *server, struct event_base *base, int socket)
{
    server->make_room = memory_checked(evtimer_new(base, on_make_room, server));
    server->http = memory_checked(evhttp_new(base));
    connections_start(&server->connections, server->http);
    server->bound = memory_checked(evhttp_accept_socket_with_handle(server->http, socket));
    evconnlistener_set_error_cb(evhttp_bound_socket_get_listener(server->bound), on_accept_error);
    LIST_INSERT_HEAD(&servers, server, link);
}

static int open_socket(struct server *server, struct error *error)
{
    int passed;
    if (!address_parse(server->arena, server->options.listen, &server->address, error) ||
        !supervisor_socket(server->options.name, &passed, error))
        return -1;
    server->was_passed = passed >= 0;
    if (!server->was_passed)
        return listener_open(server->arena, &server->address, error);
    if (!listener_adopt(server->arena, passed, &server->address, error))
        return -1;
    const char *const actual = address_format(server->arena, &server->address);
    if (!text_equal(actual, server->options.listen))
        LOG(WARNING, "listen_overridden", "listener", server->options.name, "configured",
            server->options.listen, "passed", actual);
    return passed;
}

struct server *server_new(struct event_base *base, const struct server_options *options,
                          server_handler *handler, void *context, struct error *error)
{
    struct arena *const arena = arena_new();
    struct server *const server = ARENA_NEW(arena, struct server);
    server->arena = arena;
    server->options = with_defaults(arena, *options, raise_file_limit());
    const int socket = open_socket(server, error);
    if (socket < 0) {
        error_set(error, "the %s listener cannot use %s: %s", server->options.name, options->listen,
                  error->message);
        arena_free(arena);
        return NULL;
    }
    server->options.listen = address_format(arena, &server->address);
    server->connections = (struct connections){
        .base = base,
        .options = &server->options,
        .handler = handler,
        .handler_context = context,
        .refused = on_refused,
        .count_changed = pace_listener,
    };
    signal(SIGPIPE, SIG_IGN);
    start_accepting(server, base, socket);
    return server;
}

const char *server_address(const struct server *server)
{
    return server->options.listen;
}

void server_stop_accepting(struct server *server)
{
    if (!server->bound)
        return;
    if (server->address.unix_socket && !server->was_passed)
        unlink(server->address.unix_socket);
    evhttp_del_accept_socket(server->http, server->bound);
    server->bound = NULL;
    evtimer_del(server->make_room);
    connections_drain(&server->connections);
}

size_t server_unanswered(const struct server *server)
{
    return server->connections.unanswered;
}

void server_free(struct server *server)
{
    if (!server)
        return;
    server_stop_accepting(server);
    connections_close(&server->connections);
    evhttp_free(server->http);
    event_free(server->make_room);
    LIST_REMOVE(server, link);
    arena_free(server->arena);
}
