/* What closing, reopening, locking, deleting and moving a thread do to its handoffs. For the routing layer
 * only. */
#pragma once

#include "routing/draft.h"

void thread_state_follow(struct draft *draft);
/* If the event's comment is a transfer's copy of one that was handed off, gives that one's id; else 0. */
int64_t thread_state_find_original(struct draft *draft);
