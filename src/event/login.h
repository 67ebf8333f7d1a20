/* An account's login as webhooks and rules spell it: an App is "name[bot]". */
#pragma once

#include "base/json.h"

/* A copy, with the suffix once if it is a bot's. NULL for no name, which is a deleted account. */
const char *login_of(struct arena *arena, const char *name, bool is_bot);
/* The same for a GraphQL actor, with __typename and login. */
const char *login_of_actor(struct arena *arena, json_object *actor);
