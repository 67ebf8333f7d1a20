/* Events that the router journals itself: deadlines, room at an agent, an operator's word. For the routing
 * layer only. */
#pragma once

#include "routing/draft.h"

/* Gives the reason if the order can't be followed. */
const char *internal_events_take(struct draft *draft);
