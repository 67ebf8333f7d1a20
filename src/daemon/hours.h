/* Counts of what was decided in each of the last hours. They are tallies, so they commit with their round. */
#pragma once

#include "daemon/round.h"

enum hourly {
    HOURLY_EVENTS,
    HOURLY_OFFERED,
    HOURLY_RESOLVED,
    HOURLY_ESCALATED,
};

void hours_count(struct round *round, enum hourly what);
void hours_prune(struct round *round);
/* Adds an object to the array for each of the last 24 hours, ending with the present one. */
void hours_to_json(struct round *round, json_object *list);
