/*
 * Spares the sweep the echoes of the router's own comments. A row of GitHub's log names neither sender nor
 * thread, so they are known by their number, and each comment accounts for one row at most. If another's
 * comment is taken for an echo, the real echo is left over and gets fetched, which shows the mistake.
 *
 * That does not hold for labels and other changes. One that somebody has just made already has no echo, so
 * nothing would be left over.
 */
#pragma once

#include "github/read/deliveries.h"
#include "store/sweeps.h"

/* The row's repository if it tells of a new comment, else 0. */
int64_t echoes_comment_in(const struct logged_delivery *row);
/* As sweeps_next_missed, but it passes over echoes. skew is how far GitHub's clock is ahead. */
struct missed echoes_next_to_fetch(struct db *db, struct arena *arena, struct missed after, int64_t skew);
/* Wants again all that was passed over in each repository whose count is in doubt. now is by GitHub's clock.
 */
void echoes_review(struct db *db, int64_t now);
