/* Joins a pull request to the chains of the issues that it closes, and has those hear of it. */
#pragma once

#include "routing/draft.h"

/* The numbers of the issues whose links the decision will want among its facts. */
struct texts links_wanted(struct arena *arena, const struct situation *situation);
/* What a pull request would join in this thread. Its chain is NULL if there is nothing. */
struct chain_link links_offered_by(const struct policy *policy, const struct thread *issue);

/* The rest is for the routing layer only. In a pull request: */
void links_join(struct draft *draft);
struct pull_news links_news(const struct draft *draft);
void links_report(struct draft *draft);
/* In an issue; or in a pull request, of the merge of another in its chain. */
void links_take_news(struct draft *draft);
/* True if its close has to wait until GitHub has said whether a merge was the cause. */
bool links_await_closers(struct draft *draft);
