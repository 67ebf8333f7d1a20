/* Acts on answers, which may come before their handoff and may open the next. For the routing layer only. */
#pragma once

#include "routing/handoff/opening.h"

/* False if several handoffs could be meant and the answer doesn't say which. */
bool answers_take(struct draft *draft, const struct answer *answer);
/* An order to resolve counts as the response of whoever gave it. */
void answers_resolve(struct draft *draft, struct handoff *handoff, const struct handoff_order *order);
/* A hosted agent writes no block: its plain comment responds if that fits its plain_answer, and else
 * acknowledges. False if the comment is by no such agent with work here. */
bool answers_take_plain(struct draft *draft);
/* Opens a handoff, applies the answers that overtook it, and offers what is left to do. */
void answers_open(struct draft *draft, const struct proposal *proposal);
