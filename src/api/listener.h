/* The listener for operators and agents. */
#pragma once

#include "api/route.h"

extern const struct route api_routes[];

struct server *listener_start(struct api *api, struct error *error);
/* Without a configured token, the one beside the store counts. Call it again after a reload. */
bool listener_provide_token(struct api *api, struct error *error);
