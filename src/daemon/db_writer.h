/*
 * The one thread that writes to the store. Each transaction runs all waiting tasks, decides what is in the
 * journal or has fallen due, and claims what is ready in the outbox, for the price of one sync.
 */
#pragma once

#include "outbox/inbox.h"
#include "outbox/sender.h"
#include "recovery/sweep.h"

struct db_writer_parts {
    struct workers *workers;
    struct sender *sender;
    struct inboxes *inboxes;
    struct sweeper *sweeper;
    enum engine_mode mode;
    int64_t started_at;
};

struct db_writer *db_writer_open(struct arena *arena, const char *place, struct error *error);
bool db_writer_start(struct db_writer *writer, const struct db_writer_parts *parts, struct error *error);
/* Finishes the tasks that it has, and closes the store. Takes NULL. */
void db_writer_stop(struct db_writer *writer, struct workers *workers);
