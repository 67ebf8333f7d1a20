/* What is amiss in a configuration that loads. Each adds to problems, in the given arena. */
#pragma once

#include "config/config.h"

/* Warns of rules that can never act, and of agents that no rule reaches. */
void review_routing(struct arena *arena, const struct config *config, struct problems *problems);
/* An error for each file that "serve" could not write. It creates none. */
void review_paths(struct arena *arena, const struct config *config, struct problems *problems);
