/* What closing, reopening, locking, deleting and moving a thread do to its handoffs. For the routing layer
 * only. */
#pragma once

#include "routing/draft.h"

void thread_state_follow(struct draft *draft);
