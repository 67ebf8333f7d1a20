/* Lists and shows the journal's events, and takes an operator's orders about parked ones. */
#pragma once

#include "api/route.h"

#define EVENTS_PARAMETERS "outcome kind source sender repository thread search cursor limit"

api_step api_events_list, api_events_show, api_events_retry, api_events_drop;
