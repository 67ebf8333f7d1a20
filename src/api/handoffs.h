/* Lists handoffs, shows one, and takes an operator's orders about it. */
#pragma once

#include "api/route.h"

#define HANDOFFS_PARAMETERS "state agent sender repository thread overdue cursor limit"

void handoffs_list(struct round *round, struct api_call *call);
void handoffs_show(struct round *round, struct api_call *call);
void handoffs_offer(struct round *round, struct api_call *call);
void handoffs_reassign(struct round *round, struct api_call *call);
void handoffs_cancel(struct round *round, struct api_call *call);
