/* A lane is one destination of effects, which is throttled, and fails, apart from all others. */
#pragma once

#include "daemon/round.h"
#include "routing/effect.h"

struct lane_state {
    int64_t wake_at;       /* when it next has something to do */
    int64_t retry_at;      /* while it is failing: when the next few retries may go */
    int64_t blocked_until; /* nothing goes before then */
    int64_t throttled;     /* the block is the other side's wish, so neither a start nor a reload lifts it */
    int64_t blocks;        /* in a row */
    int64_t failing;       /* the last request got no proper answer */
    int64_t last_mutation_at;
};

struct lane {
    const char *name;
    struct lane_state state, stored;
    const char *cause, *stored_cause; /* of the block, or the failure */
};

/* "github:OWNER", since GitHub's limits are an installation's; "push:AGENT" and the like; "escalation". */
const char *lane_name(struct arena *arena, const struct config *config, const char *repository,
                      const struct effect *effect);
/* The owner is NULL for a personal token. */
const char *lane_of_owner(struct arena *arena, const char *owner);
bool lane_is_github(const struct lane *lane);
/* Whether GitHub's limits are kept for it. */
bool lane_is_paced(const struct lane *lane, const struct config *config);

/* The lane as this round has it. Each that is touched is served and saved at the round's end. */
struct lane *lane_touch(struct round *round, const char *name);
void lane_save(struct round *round, const struct lane *lane);
/* What pacing allows a GitHub lane in the present hour; UNLIMITED without pacing. */
int64_t lane_comments_left(struct round *round, const char *name);
/* Counts a request that may have changed something on GitHub. */
void lane_count_mutation(struct round *round, struct lane *lane, int64_t comments);
