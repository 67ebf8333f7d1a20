/* Listen addresses: "HOST:PORT", "[V6]:PORT" or "unix:PATH". Port 0 asks for any free port. */
#pragma once

#include <sys/un.h>

#include "base/error.h"

#define LONGEST_SOCKET_PATH (sizeof((struct sockaddr_un){0}.sun_path) - 1)

struct address {
    const char *host; /* without brackets */
    int port;
    const char *unix_socket; /* set instead of the other two */
};

/* Checks the form alone: no name is looked up. */
bool address_parse(struct arena *arena, const char *text, struct address *address, struct error *error);
char *address_format(struct arena *arena, const struct address *address);
/*
 * How this machine reaches the listener, as "http://127.0.0.1:8081": a wildcard host becomes loopback.
 * Pass the address's unix_socket on in the http_request.
 */
char *address_url(struct arena *arena, const struct address *address);
