/* Follows a pull request's head, its checks and its merge, whatever order events come in. For the routing
 * layer only. */
#pragma once

#include "routing/draft.h"

/* Learns what the event shows, and settles or cancels the handoffs that this concerns. */
void head_follow(struct draft *draft);
/* After that: whether the event is a close or a reopening that a later one, or a merge, has undone. */
bool head_is_overruled(const struct draft *draft);
/* Makes the checks news again, since the rules may now take what they passed over, as in a draft. */
void head_renew_checks(struct draft *draft);
/* Whether a result of checks is one that the rules have yet to hear. pull is as stored. */
bool head_has_news(const struct pull *pull, const struct event *result);
/* Cancels what only an earlier result had opened. */
void head_take_checks(struct draft *draft);
