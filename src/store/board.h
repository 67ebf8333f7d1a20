/* The chains in flight by their stage, and the counts of each agent's work. */
#pragma once

#include "base/clock.h"
#include "routing/measure.h"
#include "store/threads.h"

/* board.sql has these numbers too. */
enum stage {
    STAGE_WAITING,
    STAGE_AT_WORK,
    STAGE_IN_CHECKS,
    STAGE_IN_REVIEW,
    STAGE_NEEDS_PERSON,
    STAGE_MERGED,
    STAGE_COUNT,
};
extern const char *const stage_names[];

struct board_column {
    int64_t total;
    struct texts chains; /* their ids, the oldest first */
    int64_t next;        /* the cursor for more; or 0 */
};

struct board {
    struct board_column columns[STAGE_COUNT];
};

/* stage is the only one to list, or -1. With a limit of 0 it only counts. */
struct board board_read(struct db *db, struct arena *arena, int stage, int64_t cursor, int64_t limit);
struct thread_keys board_pulls(struct db *db, struct arena *arena, const char *chain);

#define MEASURES_KEPT (90 * DAY)
/* The tallies that a measurement adds to: that of its hour, and that of all time. */
#define TALLY_AGENT_HOUR "agent_hour"
#define TALLY_AGENT "agent"
const char *board_tally_name(struct arena *arena, const struct measurement *measurement, int64_t hour);
/* From the start of the hour that has that time; for 0, all that there ever were. */
struct measurements board_measurements(struct db *db, struct arena *arena, int64_t since);
void board_prune(struct db *db);
