/* The statements of this folder's SQL files, where each follows a line "-- name: NAME". */
#pragma once

#include "store/db/driver.h"

NAMED_ARRAY(statements, struct statement);

const struct statements *statements_for(struct arena *arena, const char *engine);
