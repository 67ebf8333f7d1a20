/* When an installation may write next, to stay under GitHub's limits. Pure. */
#pragma once

#include "base/clock.h"
#include "config/settings.h"

/* The comments sent later than now minus the window's length. */
struct pacing_window {
    int64_t count;
    /* When the oldest was sent; if there are more than the limit, the oldest of the newest `limit`. */
    int64_t oldest;
};

struct pacing_history {
    int64_t last_mutation; /* 0 if there was none */
    struct pacing_window minute, hour;
};

/* No time is earlier than now. */
struct pacing_allowance {
    int64_t mutation_at; /* when the next mutating request may go */
    int64_t comments;    /* how many comments there is room for now, the gap aside; may be UNLIMITED */
    int64_t comment_at;  /* when the next comment may go, the gap included */
};

struct pacing_allowance pacing_allow(const struct github_config *settings,
                                     const struct pacing_history *history, int64_t now);

/* The wait after so many GITHUB_WAITs in a row that named no time: limit_wait, doubling up to an hour. */
int64_t pacing_limit_wait(int64_t limit_wait, int64_t consecutive);
