/*
 * Sweeps the App's delivery log for what the store lacks, at a start and every recovery.every. A sweep lists
 * the log into the store, strikes out what the journal has, and fetches the rest, oldest first. It does
 * nothing in a dry run or with a personal token.
 */
#pragma once

#include "engine/tasks.h"
#include "github/client/client.h"

struct sweeper;

/* On the loop's thread, before the writer starts. github may be NULL, and is unused after a stop. */
struct sweeper *sweep_start(struct arena *arena, struct event_base *loop, struct workers *workers,
                            struct github *github);
/* After a reload: starts or stops sweeping as the credentials allow, and heeds a new recovery.every. */
void sweep_follow_config(struct sweeper *sweeper);
/* The callback of the transaction that finds the store back: what got 503 meanwhile is fetched at once. */
task_done sweep_follow_outage;
/* On the writer's thread: whether an answer that was missed before this start may still be undecided. */
bool sweep_holds_deadlines(struct sweeper *sweeper, struct db *db);
/* Likewise, but only while it is open, or known, that the store has been restored from a backup. */
bool sweep_holds_effects(struct sweeper *sweeper, struct db *db);
