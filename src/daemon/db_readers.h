/*
 * Threads that answer questions from the store, so that a slow one holds up no delivery. On a shared store
 * one more listens for the notices that other replicas put in an inbox.
 */
#pragma once

#include "outbox/inbox.h"

struct db_readers *db_readers_start(struct arena *arena, const char *place, struct workers *workers,
                                    struct inboxes *inboxes, struct error *error);
/* Once the workers are stopping. It finishes the tasks that they have. Takes NULL. */
void db_readers_stop(struct db_readers *readers);
