/* The words and blocks that the router writes about a handoff. For the routing layer only. */
#pragma once

#include "routing/draft.h"

/* The routing comment, with the given text or, for NULL, the usual one. */
void comments_routing(struct draft *draft, const struct handoff *handoff, const char *text);
void comments_escalation(struct draft *draft, const struct handoff *handoff);
/* The key of the comment for the handoff's first, second or later escalation. */
const char *comments_escalation_key(struct draft *draft, const struct handoff *handoff, int64_t ordinal);
/* Answers a trusted post whose block can't be used. */
void comments_fault(struct draft *draft, const char *key, const char *fault);

/* A block for the agent to end its answer with. */
const char *comments_response_block(struct draft *draft, const struct handoff *handoff);
