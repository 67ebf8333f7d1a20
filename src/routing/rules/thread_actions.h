/* What a rule does to the thread itself: its labels, category and state. For the routing layer only. */
#pragma once

#include "routing/draft.h"
#include "routing/rules/subject.h"

/* What the earlier rules for this event have settled, since they have the last word. */
struct settled {
    bool category, state;
};

void thread_actions_apply(struct draft *draft, struct subject *subject, const struct rule *rule,
                          struct settled *settled);
