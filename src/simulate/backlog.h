/* The stored threads that a policy's idle rules would act on now. */
#pragma once

#include "engine/idle_threads.h"

struct idle_thread {
    const char *name;
    int64_t since;
    struct due_rules rules;
};

struct backlog {
    ARRAY(struct idle_thread) threads; /* the oldest first; also those that only shadow rules match */
    int64_t acted_on;                  /* how many of them some rule would really act on */
    int64_t takes;                     /* from the first of those to the last; UNLIMITED if none is allowed */
    int64_t undated;                   /* threads of which the store does not know since when they are idle */
};

/* It only reads, in short transactions of its own. */
bool backlog_read(struct arena *arena, struct db *db, const struct policy *policy, int64_t now,
                  struct backlog *backlog, struct error *error);
