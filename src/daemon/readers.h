/* Threads that answer questions from the store, so that a slow one holds up no delivery. */
#pragma once

#include "daemon/daemon.h"

struct readers *readers_start(struct daemon *daemon, const char *place, struct error *error);
void readers_add(struct readers *readers, struct tasks *tasks);
/* Finishes the tasks that they have. Takes NULL. */
void readers_stop(struct readers *readers);
