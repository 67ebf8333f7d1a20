/* The statements of this folder's SQL files, where each follows a line "-- name: NAME". */
#pragma once

#include "store/db/driver.h"

struct statements {
    struct statement *items;
    size_t count, capacity;
};

const struct statements *statements_for(struct arena *arena, const char *engine);
