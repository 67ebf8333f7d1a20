/* What the steps of a sweep share. One step runs at a time, on the loop or in a round, so nothing is locked.
 */
#pragma once

#include "daemon/recovery.h"
#include "github/read/deliveries.h"
#include "store/journal.h"

struct recovery;
typedef void recovery_step(struct recovery *recovery);

struct recovery {
    struct daemon *daemon;
    struct alarm *timer;
    recovery_step *next;   /* after the timer or the transaction */
    struct arena *scratch; /* for one page or one delivery */
    bool is_waiting;       /* for the timer */
    bool has_swept;        /* since the start */
    int64_t failures;      /* in a row */
    int64_t pause;
    const char *cause;
    bool is_throttled;

    struct sweep {
        bool claimed;
        int64_t created_at; /* of the store */
        int64_t read_to, began_at;
        int64_t skew; /* how far GitHub's clock is ahead */
        struct delivery_page page;
        struct logged_delivery missed; /* the one in hand; its guid is NULL after the last */
        struct logged_delivery chosen; /* the next, until its transaction has ended */
        int64_t asks;
        struct entry entry;
        bool is_new;
        int64_t recovered, wanted, newest_event;
    } sweep;
};

/* Runs a transaction, waiting for the store if need be, and then the step. */
void recovery_transact(struct recovery *recovery, void (*run)(struct round *round, void *recovery),
                       recovery_step *next);
/* Records a failed request, and takes the step after a pause. A refusal ends the sweep instead. */
void recovery_fail(struct recovery *recovery, const struct github_reply *reply, recovery_step *again);

/* Asks for each delivery that is wanted, and then calls recovery_finish. */
void recovery_fetch(struct recovery *recovery);
void recovery_finish(struct recovery *recovery);
