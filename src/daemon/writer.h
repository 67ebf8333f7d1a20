/*
 * The one thread that writes to the store. Each round takes all waiting tasks, decides what is in the
 * journal, and claims what is ready in the outbox, for the price of one sync.
 */
#pragma once

#include "daemon/daemon.h"

/* Opens the store. Tasks wait until the writer is started. */
struct writer *writer_new(struct daemon *daemon, const char *place, struct error *error);
bool writer_start(struct writer *writer, struct error *error);
void writer_add(struct writer *writer, struct tasks *tasks);
/* Finishes the tasks that it has, and closes the store. Takes NULL. */
void writer_stop(struct writer *writer);
