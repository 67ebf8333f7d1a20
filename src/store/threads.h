/* Threads, their posts and their handoffs: what a decision reads, and what it changes. */
#pragma once

#include "routing/decide.h"
#include "store/db.h"

struct stored_thread {
    struct thread thread; /* zeroed if it is new */
    struct post_memory post;
    int64_t comment_id;
    /* As stored, so that what has not changed is not written again. */
    const char *title, *thread_data, *post_data;
};

/* With the memory of one comment, or of the opening post if comment_id is 0. Fails if a record is damaged. */
bool threads_load(struct db *db, struct arena *arena, int64_t id, int64_t comment_id,
                  struct stored_thread *stored, struct error *error);
/* A NULL title keeps the stored one. */
void threads_save(struct db *db, const struct stored_thread *stored, const struct decision *decision,
                  const char *title);

/* Sets the event's thread to that of its handoff. False if there is no such handoff. */
bool threads_locate(struct db *db, struct arena *arena, struct event *event);
