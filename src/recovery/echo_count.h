/*
 * Spares the sweep the echoes of the router's own writes. A row of GitHub's log names neither sender nor
 * thread, so they are known by their number. Only a write that is known to have changed something is counted
 * (github/write/echoes.h). So if another's delivery is taken for an echo, the real echo is left over and gets
 * fetched, which shows the mistake.
 */
#pragma once

#include "store/db.h"

/* For the end of a listing. listed_at is when it began, by GitHub's clock, which is skew ahead. */
void echo_count_pass_over(struct db *db, int64_t listed_at, int64_t skew);
/* For the end of a sweep: wants again all that was passed over by a count that is now in doubt. */
void echo_count_review(struct db *db, int64_t listed_at);
