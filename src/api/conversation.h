/* One thread's events in their order, each with its post, its decision and its effects. */
#pragma once

#include "api/route.h"

void conversation_read(struct round *round, struct api_call *call);
