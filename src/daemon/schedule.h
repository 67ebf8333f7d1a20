/* The events that nobody sends: room at an agent, a deadline, and a config that has lost an agent. */
#pragma once

#include "daemon/presence.h"

/* Brings stored work in line with a config that it has not yet met. */
void schedule_follow_config(struct round *round, struct presence *presence);
void schedule_take_due(struct round *round);
