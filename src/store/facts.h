/* What a decision needs to know beyond its own thread, and what it adds to that. */
#pragma once

#include "routing/decide.h"
#include "store/db.h"

/* In the order of the policy's agents. */
struct load *facts_loads(struct db *db, struct arena *arena, const struct policy *policy, int64_t now);
/* Fills in all of the situation's facts but the loads. */
void facts_gather(struct db *db, struct arena *arena, struct situation *situation);
/* Counts the decision's offers and replies towards their hourly limits. */
void facts_save(struct db *db, const struct policy *policy, const struct decision *decision, int64_t now);
