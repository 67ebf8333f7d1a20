/* What systemd, or a supervisor that speaks its protocols, hands the process and wants to hear from it. */
#pragma once

#include "base/error.h"

/* Tells $NOTIFY_SOCKET, if that is set, of a state such as "READY=1". */
void supervisor_notify(const char *state);
void supervisor_reloading(void);

/*
 * Sets *socket to the one that $LISTEN_FDS and $LISTEN_FDNAMES pass for this listener, or to -1. Fails if any
 * that is passed is for no listener, since its clients would wait for ever.
 */
bool supervisor_socket(const char *listener, int *socket, struct error *error);
