/* The router's own events: deadlines, room at an agent, an operator's commands. For routing only. */
#pragma once

#include "routing/draft.h"

/* Gives the reason if the event is refused. */
const char *internal_events_take(struct draft *draft);
