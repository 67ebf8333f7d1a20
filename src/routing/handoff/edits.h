/* Brings handoffs in line with what has changed in their posts. For the routing layer only. */
#pragma once

#include "routing/draft.h"

/* Gives the edited or labelled post's pending handoffs these severities, which are by fingerprint. */
void edits_regrade(struct draft *draft, const struct map *severities);
/* Takes the titles that an edit has replaced out of the thread's handoffs and the router's comments on them.
 */
void edits_retitle(struct draft *draft);
/* Fills its rule's instructions in anew, from the event. */
void edits_renew_instructions(struct draft *draft, struct handoff *handoff);
/* Mends the handoffs that a label opened from this post before a webhook had said who wrote it. */
void edits_vouch(struct draft *draft);
/* Cancels the handoffs of a comment that was deleted, and takes its text out of them. */
void edits_delete(struct draft *draft);
/* Cancels a joined handoff for that reason, and opens its findings anew as of that moment. */
void edits_reopen(struct draft *draft, struct handoff *follower, struct moment moment, const char *reason);
