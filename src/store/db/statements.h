/* The statements of this folder's SQL files, where each follows a line "-- name: NAME". */
#pragma once

#include "store/db/driver.h"

/* Puts each in the map, in the form for that engine, and gives their names. */
struct texts statements_read(struct arena *arena, const char *engine, struct map *by_name);
