/* Listening sockets. Private to net. */
#pragma once

#include "base/log.h"
#include "net/address.h"

struct listener {
    const char *name;
    int socket;             /* non-blocking */
    struct address address; /* as bound, so with the real port */
    bool was_passed;        /* the socket is a supervisor's, and outlives the process */
};

/*
 * Listens at the address, unless a supervisor passed a socket under that name. A socket file that nobody
 * listens on any more is replaced. The error holds the bare cause.
 */
bool listener_open(struct arena *arena, const char *name, const char *address, struct listener *listener,
                   struct error *error);
/* The IP address at the other end of an accepted socket, or "unix". */
const char *listener_peer(struct arena *arena, int socket);
/* Raises the soft limit on open files to the hard one, and gives the limit. */
size_t listener_raise_file_limit(void);

/* Logs a warning, unless the quota says that it is too soon. */
void listener_warn(const struct listener *listener, struct log_quota *quota, const char *event,
                   const char *client, const char *reason);
