/* A thread's history on GitHub, as the events that could have made it. Pure. */
#pragma once

#include "github/read/history.h"

NAMED_ARRAY(events, struct event);

/* In their order. */
struct events history_events(struct arena *arena, const struct history *history, const char *own_login);
