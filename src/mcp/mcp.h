/* The Model Context Protocol over Streamable HTTP. There are no sessions: each POST gets one JSON answer. */
#pragma once

#include "api/route.h"

extern const struct route mcp_routes[];
