/* How the router is doing, at a glance. */
#pragma once

#include "api/route.h"

void status_read(struct round *round, struct api_call *call);
