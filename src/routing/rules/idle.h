/* Since when a thread is idle, and when a rule with idle_for is next due in it. */
#pragma once

#include "routing/draft.h"

/* The thread as it is stored, as an idle event. It has no title and no body. */
struct event idle_event(struct arena *arena, const struct thread *thread);
/* The earliest time at which some rule may act on it; UNLIMITED if none will before it changes. */
int64_t idle_due_at(struct arena *arena, const struct policy *policy, const struct thread *thread);
/* Changes whenever the rules do in a way that could move such a time. NULL if there is no idle rule. */
const char *idle_signature(struct arena *arena, const struct policy *policy);

/* The rest is for the routing layer only. */

/* Notes what the event shows of the thread. False if the rules are not to be tried on it. */
bool idle_follow(struct draft *draft);
/* Whether the rule takes back the warning of an idle rule. */
bool idle_is_undone_by(const struct policy *policy, const struct rule *rule);
/* The labels that the rule may remove. An event from before a warning leaves that standing. */
struct texts idle_removable_labels(const struct draft *draft, const struct rule *rule);
/* Forgets the last close or lock, so that its rule is due again. */
void idle_take_back(struct draft *draft);
/* After the rules have been tried on an idle event, and any decision has been made. */
void idle_settle(struct draft *draft);
