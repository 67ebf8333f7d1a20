/* A thread's history on GitHub, as the events that could have made it. Pure. */
#pragma once

#include "github/read/history.h"
#include "routing/policy.h"

NAMED_ARRAY(events, struct event);

/* In their order. */
struct events history_events(struct arena *arena, const struct history *history, const struct policy *policy,
                             const char *own_login);
