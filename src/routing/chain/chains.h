/* Sees to it that each chain goes on or ends, and that someone hears of it. For the routing layer only. */
#pragma once

#include "routing/draft.h"

/* Comes last in a decision. */
void chains_settle(struct draft *draft);
/* A pull request has had no unfinished handoff for limits.stalled_after. */
void chains_take_stall(struct draft *draft);
