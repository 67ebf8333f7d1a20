/* A thread's history on GitHub, as the events that could have made it. Pure. */
#pragma once

#include "github/read/history.h"

struct events {
    struct event *items;
    size_t count, capacity;
};

/* In their order. */
struct events history_events(struct arena *arena, const struct history *history, const char *own_login);
