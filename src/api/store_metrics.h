/* The metrics that are read from the store. Most are the status, in another form. */
#pragma once

#include "api/route.h"
#include "base/metrics.h"

void store_metrics_read(struct transaction *tx, const struct api *api, struct exposition *exposition);
