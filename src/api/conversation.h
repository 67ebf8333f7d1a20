/* One thread's events in their order, each with its post, its decision and its effects. */
#pragma once

#include "api/route.h"

api_step conversation_read;
