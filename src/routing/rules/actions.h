/* Does what the rules that match an event say. For the routing layer only. */
#pragma once

#include "routing/draft.h"
#include "routing/rules/match.h"

/* outdated: a later edit of the post has been decided, so only rules that ignore edits still act. */
void actions_apply(struct draft *draft, bool outdated, struct trace *trace);
