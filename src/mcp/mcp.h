/* The Model Context Protocol over Streamable HTTP. There are no sessions: each POST gets one JSON answer. */
#pragma once

#include "api/route.h"

void mcp_serve(struct api_call *call);
/* Ends the call with the result of the request that had this id. */
void mcp_reply(struct api_call *call, json_object *id, json_object *result);
