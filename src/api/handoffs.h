/* Lists handoffs, shows one, and takes an operator's orders about it. */
#pragma once

#include "api/route.h"

#define HANDOFFS_PARAMETERS "state agent sender repository thread overdue cursor limit"

api_step api_handoffs_list, api_handoffs_show, api_handoffs_offer, api_handoffs_reassign, api_handoffs_cancel;
