/* Lists and shows the outbox's effects, and takes an operator's orders about them. */
#pragma once

#include "api/route.h"

#define PARKED_PARAMETERS "kind agent lane repository thread cursor limit"
#define EFFECTS_PARAMETERS "state " PARKED_PARAMETERS

void effects_list(struct round *round, struct api_call *call);
void effects_show(struct round *round, struct api_call *call);
void effects_retry(struct round *round, struct api_call *call);
void effects_drop(struct round *round, struct api_call *call);
/* Each takes one page of the parked effects. */
void effects_retry_parked(struct round *round, struct api_call *call);
void effects_drop_parked(struct round *round, struct api_call *call);
