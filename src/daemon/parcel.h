/*
 * Effects that leave together: a thread's writes to GitHub, or one notice. The writer claims them, the loop
 * sends them once the claim is on disk, and the writer records what became of each.
 */
#pragma once

#include "daemon/round.h"
#include "github/write/write.h"
#include "store/effects.h"

struct item {
    struct stored_effect stored;
    struct github_verdict verdict;
    bool pointless; /* nobody is left to send it to */
    struct posted_comment comment;
};

struct parcel {
    struct arena *arena;
    struct daemon *daemon;
    const struct config *config;
    const char *lane;
    int64_t owner;
    int64_t began; /* when a notice left, by the steady clock */
    ARRAY(struct item) items;
    /* The thread's address. Its results stand for the whole request, that of a notice too. */
    struct thread_write write;
};

/* It is sent when the round has been committed. */
struct parcel *parcel_new(struct round *round, const char *lane, int64_t thread_id);
void parcel_claim(struct round *round, struct parcel *parcel, const struct stored_effect *stored);
/* On the loop's thread, once each item has its verdict. */
void parcel_return(struct parcel *parcel);
