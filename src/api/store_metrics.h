/* The metrics that are read from the store. Most are the status, in another form. */
#pragma once

#include "base/metrics.h"
#include "daemon/round.h"

void store_metrics_read(struct round *round, struct exposition *exposition);
