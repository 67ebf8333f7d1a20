/* What the dashboard's overview shows beyond the status: response times, the last day, and GitHub's budgets.
 */
#pragma once

#include "api/route.h"

void overview_start(struct api_call *call);
api_step overview_read;
