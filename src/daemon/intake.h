/* The webhook's listener: verifies each delivery, and answers once it is on disk. */
#pragma once

#include "engine/tasks.h"
#include "net/server.h"

struct server *intake_listen(struct arena *arena, struct event_base *loop, struct workers *workers,
                             struct error *error);
