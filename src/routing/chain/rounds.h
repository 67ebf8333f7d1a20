/* Opens the handoffs that are about one commit of a pull request. For the routing layer only. */
#pragma once

#include "routing/handoff/opening.h"

/* Whether what the rule makes of the event is such a round. */
bool rounds_include(const struct draft *draft, const struct rule *rule);
/* The fingerprint of its finding. */
const char *rounds_fingerprint(const struct draft *draft, const struct rule *rule);
/* Whether the event is about a commit that is no longer the head, or about a pull request that is closed. */
bool rounds_is_stale(const struct draft *draft);
/* Opens it, or adds its cause to the handoff that its agent has. The proposal's terms name its rule. */
void rounds_open(struct draft *draft, struct proposal *proposal);
/* A review that is dismissed, or that its author's approval has overtaken, asks for nothing and allows
 * nothing. */
void rounds_follow_review(struct draft *draft);
