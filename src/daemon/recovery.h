/*
 * Sweeps the App's delivery log for what the store lacks, at a start and every recovery.every. A sweep lists
 * the log into the table "missed", strikes out what the journal has, and fetches the rest, oldest first.
 */
#pragma once

#include "daemon/round.h"

/* Call it before the writer starts. It does nothing in a dry run or with a personal token. */
void recovery_start(struct daemon *daemon);
/* After a reload: starts or stops sweeping as the credentials allow, and heeds a new recovery.every. */
void recovery_follow_config(struct daemon *daemon);
/* The sequel of the round that finds the store back: what got 503 meanwhile is fetched at once. */
task_done recovery_follow_outage;
/* Whether an answer that was missed before this start may still be on its way to a decision. */
bool recovery_holds_deadlines(struct round *round);
