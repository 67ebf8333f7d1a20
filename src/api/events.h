/* Lists and shows the journal's events, and takes an operator's orders about parked ones. */
#pragma once

#include "api/route.h"

#define EVENTS_PARAMETERS "outcome kind source sender repository thread search cursor limit"

void events_list(struct round *round, struct api_call *call);
void events_show(struct round *round, struct api_call *call);
void events_retry(struct round *round, struct api_call *call);
void events_drop(struct round *round, struct api_call *call);
