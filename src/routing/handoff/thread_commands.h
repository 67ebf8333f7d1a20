/* What a trusted person says in a thread: commands, and comments for the agents. For routing only. */
#pragma once

#include "routing/draft.h"

/* For a comment that is new, edited or deleted. */
void thread_commands_take(struct draft *draft);
