/* Asks GitHub what a decision needs and no webhook says: in one query, unless a list has further pages. */
#pragma once

#include "github/read/history.h"
#include "routing/decision.h"

struct look_up {
    struct arena *arena; /* the caller's, for the work and its results */
    const struct thread_kind *kind;
    struct github_place place;
    int64_t number;
    struct look_up_request request;
    const struct texts *required_checks;

    /* The results: the inline comments that were asked for, and then the thread, named by its checks' result
     * if they have one. */
    ARRAY(struct event) events;
    bool checks_are_pending;
};

/* It must last until the callback. Any error makes the whole look-up fail, so that no gap is taken for a
 * pass. */
void look_up_start(struct github *github, struct look_up *look_up, verdict_callback *callback, void *context);
