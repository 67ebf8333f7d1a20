/* What the router's own comments tell a store that is new, or restored from a backup. For the routing layer
 * only. */
#pragma once

#include "routing/draft.h"

/* Opens the handoff that the event's comment is about, or escalates it, if the store knew nothing of that. */
void adoption_take(struct draft *draft);
