/* Picks what each lane sends next, on the writer's thread: by priority, and within the lane's limits. */
#pragma once

#include "base/map.h"
#include "engine/tasks.h"
#include "github/read/look_up.h"
#include "github/write/write.h"
#include "routing/handoff/notice.h"
#include "store/effects.h"
#include "store/lanes.h"

struct send_item {
    struct stored_effect stored;
    struct notice_parts parts;
    struct stored_effect comment; /* that it edits or deletes */
    bool has_no_receiver;         /* nobody is left to send it to */
    bool is_unsettled;            /* its look-up is to be made again */
    int64_t finished;             /* its result was recorded in one step */
};

/* Effects that leave together: a thread's changes on GitHub, a new thread, a look-up, one notice, or a chat
 * message's escalations. */
struct send_batch {
    struct arena *arena;
    const struct config *config;
    const char *lane;
    ARRAY(struct send_item) items;
    /* The thread's address, and for each item a part with its result. A notice's result stands there too. */
    struct thread_write write;
    struct look_up look_up;
    struct sender *sender; /* set when it leaves */
    int64_t began;         /* when a notice left, by the steady clock */
};

/* For the length of one transaction. Start with {.engine = engine}. */
struct scheduler {
    struct engine *engine;
    ARRAY(struct lane *) lanes;
    struct map lanes_by_name;
    ARRAY(struct send_batch *) claimed; /* to be sent once the transaction is committed, and else freed */
};

/* The lane as this transaction has it. It is served and saved by scheduler_run. */
struct lane *scheduler_lane(struct scheduler *scheduler, const char *name);
/* Counts a request that may have changed something on GitHub. */
void scheduler_count_mutation(struct scheduler *scheduler, struct lane *lane, int64_t comments);
/* Comes last in a transaction. Unless it may send, the lanes that were woken are left for the next. */
void scheduler_run(struct scheduler *scheduler, bool may_send);

/* What pacing allows a GitHub lane in the present hour; UNLIMITED without pacing. */
int64_t scheduler_comments_left(struct db *db, const struct config *config, const char *lane);
