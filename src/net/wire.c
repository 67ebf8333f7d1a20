#include "net/wire.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"

enum {
    /* evhttp allocates for each line and chunk that it takes from the input, however short. */
    PIECE_COST = 64,
    STATUS_CONTINUE = 100,
};

static void on_input_change(UNUSED struct evbuffer *input, const struct evbuffer_cb_info *change,
                            void *context)
{
    struct wire *const wire = context;
    wire->cost += change->n_added + (change->n_deleted ? PIECE_COST : 0);
}

static void on_http_end(UNUSED struct evhttp_connection *http, void *context)
{
    struct wire *const wire = context;
    struct evbuffer *const input = bufferevent_get_input(wire->buffers);
    evbuffer_drain(input, evbuffer_get_length(input));
    wire->http = NULL;
    wire->cost = 0;
}

struct bufferevent *wire_open(struct wire *wire, struct event_base *base)
{
    /* With this option evhttp leaves closing to the bufferevent, which by then has no socket. */
    struct bufferevent *const buffers =
        memory_checked(bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE));
    bufferevent_incref(buffers);
    *wire = (struct wire){.buffers = buffers, .socket = -1};
    return buffers;
}

bool wire_attach(struct wire *wire)
{
    /* evhttp 2.1 announces no new connection, but makes it the argument of the bufferevent's callbacks. */
    void *http = NULL;
    bufferevent_getcb(wire->buffers, NULL, NULL, NULL, &http);
    if (!http)
        return false;
    wire->http = http;
    wire->socket = bufferevent_getfd(wire->buffers);
    bufferevent_setfd(wire->buffers, -1);
    evbuffer_unfreeze(bufferevent_get_input(wire->buffers), false);
    evbuffer_unfreeze(bufferevent_get_output(wire->buffers), true);
    memory_checked(evbuffer_add_cb(bufferevent_get_input(wire->buffers), on_input_change, wire));
    evhttp_connection_set_closecb(wire->http, on_http_end, wire);
    return true;
}

void wire_end(struct wire *wire)
{
    if (wire->http)
        evhttp_connection_free(wire->http);
    shutdown(wire->socket, SHUT_WR);
}

void wire_close(struct wire *wire)
{
    if (wire->http)
        evhttp_connection_free(wire->http);
    evbuffer_remove_cb(bufferevent_get_input(wire->buffers), on_input_change, wire);
    bufferevent_decref(wire->buffers);
    if (wire->socket >= 0)
        close(wire->socket);
}

static enum wire_result failure(void)
{
    return errno == EAGAIN || errno == EINTR ? WIRE_BLOCKED : WIRE_CLOSED;
}

enum wire_result wire_read(struct wire *wire)
{
    /* Reading straight into the buffer would reserve a whole read for each byte that trickles in. */
    char bytes[WIRE_READ_SIZE];
    const ssize_t length = recv(wire->socket, bytes, sizeof bytes, 0);
    if (length < 0)
        return failure();
    if (length == 0 ||
        (wire->http && evbuffer_add(bufferevent_get_input(wire->buffers), bytes, (size_t)length) != 0))
        return WIRE_CLOSED;
    return WIRE_DONE;
}

size_t wire_unparsed(const struct wire *wire)
{
    return evbuffer_get_length(bufferevent_get_input(wire->buffers));
}

int wire_parse(struct wire *wire)
{
    bufferevent_trigger(wire->buffers, EV_READ, 0);
    char start[32] = "";
    evbuffer_copyout(bufferevent_get_output(wire->buffers), start, sizeof start - 1);
    const char *const after_version = strchr(start, ' ');
    const int status = after_version ? (int)strtol(after_version, NULL, 10) : 0;
    if (status != STATUS_CONTINUE)
        return status;
    return wire_write(wire) == WIRE_DONE ? 0 : HTTP_EXPECTATIONFAILED;
}

enum wire_result wire_write(struct wire *wire)
{
    struct evbuffer *const output = bufferevent_get_output(wire->buffers);
    if (evbuffer_write(output, wire->socket) < 0)
        return failure();
    return evbuffer_get_length(output) ? WIRE_BLOCKED : WIRE_DONE;
}

void wire_next(struct wire *wire)
{
    wire->cost = wire_unparsed(wire);
    bufferevent_trigger(wire->buffers, EV_WRITE, 0);
}

void wire_refuse(struct wire *wire, int status, const char *json)
{
    SCOPED_ARENA(arena);
    const char *const answer = text_format(arena,
                                           "HTTP/1.1 %d Refused\r\n"
                                           "Content-Type: application/json\r\n"
                                           "Content-Length: %zu\r\n"
                                           "Connection: close\r\n\r\n%s",
                                           status, strlen(json), json);
    send(wire->socket, answer, strlen(answer), 0);
    wire_end(wire);
}
