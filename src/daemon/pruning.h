/* Removes the text of finished work after store.retention. What makes a replay known stays. */
#pragma once

#include "daemon/round.h"

/* Prunes one small batch, if the time has come, and sets the time for the next. That starts as 0. */
void pruning_work(struct round *round, int64_t *due_at);
/* For an event that pruning has had to pass over. */
void pruning_revisit_event(struct round *round, int64_t id);
