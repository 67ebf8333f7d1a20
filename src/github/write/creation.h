/* Creates a discussion, once: after an unknown outcome it first looks for the marker among the newest. */
#pragma once

#include "github/read/history.h"

struct creation {
    struct arena *arena; /* the caller's */
    const char *repository, *category, *title;
    const char *body, *effect; /* what comment_compose gave, and the effect that it was given */
    bool uncertain;
    int64_t not_before; /* by GitHub's clock, no attempt was earlier */

    /* The results. */
    bool mutated;
    struct history made;
};

/* The creation must last until the callback. */
void creation_start(struct github *github, struct creation *creation, verdict_callback *callback,
                    void *context);
