/*
 * A connection that evhttp parses and formats for, while we move its bytes. Private to net.
 *
 * Left to itself, evhttp 2.1 reads 4 KB at a time, changes its epoll registration four times a request, shows
 * nothing of a request until it is whole, and refuses in HTML. So we take the socket from its bufferevent,
 * fill and empty the two buffers ourselves, and trigger its callbacks. It then runs only inside these calls.
 */
#pragma once

#include <event2/http.h>

#include "base/memory.h"

enum {
    WIRE_READ_SIZE = 64 * 1024
};

struct wire {
    struct bufferevent *buffers;
    struct evhttp_connection *http; /* NULL before wire_attach, and once HTTP has ended */
    int socket;                     /* -1 before wire_attach */
    size_t cost;                    /* about how much memory the current request takes */
};

enum wire_result {
    WIRE_DONE,
    WIRE_BLOCKED,
    WIRE_CLOSED,
};

/* Gives the bufferevent for evhttp to build its connection on. The wire must not move afterwards. */
struct bufferevent *wire_open(struct wire *wire, struct event_base *base);
/* Takes the socket, once evhttp has done so. False if evhttp gave up. */
bool wire_attach(struct wire *wire);
/* Frees evhttp's side and tells the peer that no more will come. The socket stays open for reading. */
void wire_end(struct wire *wire);
void wire_close(struct wire *wire);

/* One read. Once HTTP has ended, what comes is discarded. */
enum wire_result wire_read(struct wire *wire);
size_t wire_unparsed(const struct wire *wire);
/* Lets evhttp parse, which may call its request callback. Gives the status it would refuse with, or 0. */
int wire_parse(struct wire *wire);
/* Writes what it can of evhttp's reply. */
enum wire_result wire_write(struct wire *wire);
/* Tells evhttp that the reply is out. It readies the next request, or ends HTTP. */
void wire_next(struct wire *wire);
/* Sends a last answer in place of anything from evhttp, if the socket takes it at once, and ends HTTP. */
void wire_refuse(struct wire *wire, int status, const char *json);
