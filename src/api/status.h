/* How the router is doing, at a glance. */
#pragma once

#include "api/route.h"

api_step status_read;
/* Each rule with its hits, in the order that they are tried. */
json_object *status_rules(struct transaction *tx, struct arena *arena);
