/* A maintainer who hands a stranger's post on approves the text as it stands then. For routing only. */
#pragma once

#include "routing/draft.h"

/* Notes a stranger's edit, and undoes an approval that it turns out to have come just before. */
void approval_follow_edits(struct draft *draft);
/*
 * Pins the message's text, and takes hidden characters out of the titles; or gives the reason why not. It
 * does nothing if the text is trusted or pinned already, or if the order is no maintainer's or operator's.
 */
const char *approval_give(struct draft *draft, struct message *message, struct findings *findings,
                          const struct handoff_order *order);
/* Whether the event's post is pinned for some handoff, so that its edits are to reach no offer. */
bool approval_pins_post(const struct draft *draft);
