/* How each agent has done over a period. */
#pragma once

#include "api/route.h"

/* An array with an object for each configured agent, and for any other that has worked. since may be 0. */
json_object *agents_figures(struct transaction *tx, struct arena *arena, int64_t since);
