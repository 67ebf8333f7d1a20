/* A thread's history on GitHub, as the events that could have made it. Pure. */
#pragma once

#include "github/read/history.h"
#include "routing/policy.h"

NAMED_ARRAY(events, struct event);

/* In their order. If the thread is closed, that comes last. */
struct events history_events(struct arena *arena, const struct history *history, const struct policy *policy,
                             const char *own_login);
/* The thread as it stands, as a look-up would report it. */
struct event history_events_look_up(const struct history *history);
/* The last change of that label; without one, the last closing or reopening. NULL if GitHub does not say. */
const struct past_change *history_events_last_change(const struct history *history, const char *label);
