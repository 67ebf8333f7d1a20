/* Listening sockets. Private to net. */
#pragma once

#include "net/address.h"

/*
 * A non-blocking socket that listens at the address, which is updated to what was bound; or -1, with the bare
 * cause. A socket file that nobody listens on any more is replaced.
 */
int listener_open(struct arena *arena, struct address *address, struct error *error);
/* Readies a socket that the process was passed, and sets the address to where it listens. */
bool listener_adopt(struct arena *arena, int socket, struct address *address, struct error *error);
/* The IP address at the other end of an accepted socket, or "unix". */
const char *listener_peer(struct arena *arena, int socket);
