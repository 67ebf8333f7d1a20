/* Figures in Prometheus's text format. */
#pragma once

#include "api/route.h"

void metrics_serve(struct api_call *call);
