/* The search for missed deliveries: its one row, and the deliveries in GitHub's log that no event names. */
#pragma once

#include "store/db.h"

struct sweep_state {
    int64_t created_at; /* of the store */
    int64_t read_to;    /* by GitHub's clock, when its log was last read whole */
    int64_t due_at, blocked_until;
    int64_t last_event; /* in the journal */
    bool taken;         /* by another replica */
};

struct sweep_state sweeps_state(struct db *db, int64_t replica);
/* To that replica, or with 0 to none. */
void sweeps_assign(struct db *db, int64_t replica, int64_t due_at);
void sweeps_fail(struct db *db, const char *cause, int64_t blocked_until);
/* Whether the newest delivery in GitHub's log failed to reach a router. */
void sweeps_note_hook(struct db *db, bool is_down);
bool sweeps_hook_is_down(struct db *db);
/* Gives how many deliveries are still wanted. */
int64_t sweeps_finish(struct db *db, int64_t recovered);

struct missed {
    const char *guid, *event;
    int64_t attempt_id, delivered_at; /* by GitHub's clock */
    int64_t asks;
    bool was_passed_over;  /* as an echo, which is now in doubt */
    int64_t repository_id; /* this and the action only for sweeps_add_missed */
    const char *action;
};

enum missed_state {
    MISSED_WANTED,
    MISSED_STORED,
    MISSED_LOST,
};

void sweeps_add_missed(struct db *db, const struct missed *missed, bool was_accepted);
/* For a CI delivery, which is never fetched. False if it has been noted before. */
bool sweeps_note_hint(struct db *db, const struct missed *missed);
/*
 * Strikes out what the journal has, and forgets what is settled and old. last_event is that of read_to.
 * Gives how many of the rest GitHub had been told were stored.
 */
int64_t sweeps_end_listing(struct db *db, int64_t read_to, int64_t last_event, int64_t forget_before);
/* The next that is wanted, the oldest first. Its guid is NULL after the last. */
struct missed sweeps_next_missed(struct db *db, struct arena *arena, const struct missed *after);
void sweeps_save_missed(struct db *db, const struct missed *missed, enum missed_state state);
