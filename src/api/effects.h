/* Lists and shows the outbox's effects, and takes an operator's orders about them. */
#pragma once

#include "api/route.h"

#define PARKED_PARAMETERS "kind agent lane repository thread cursor limit"
#define EFFECTS_PARAMETERS "state " PARKED_PARAMETERS

api_step api_effects_list, api_effects_show, api_effects_retry, api_effects_drop;
/* Each takes one page of the parked effects. */
api_step api_effects_retry_parked, api_effects_drop_parked;
