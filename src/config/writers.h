/* Tells whether one of a configuration's files has been written to, and not yet closed. For one thread. */
#pragma once

#include "config/origin.h"

struct writers;

struct writers *writers_new(struct arena *arena);
/* Such a file of the origin, or NULL. Only what has been written since an earlier call with that file or its
 * folder counts. */
const char *writers_find(struct writers *writers, const struct origin *origin);
