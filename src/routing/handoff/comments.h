/* The words and blocks that the router writes about a handoff. For the routing layer only. */
#pragma once

#include "routing/draft.h"

/* The routing comment, with the given text or, for NULL, the usual one. */
void comments_routing(struct draft *draft, const struct handoff *handoff, const char *text);
/* Offers it to a hosted agent, and gives the comment's key. The first offer is the routing comment. */
const char *comments_summon(struct draft *draft, const struct handoff *handoff, const char *mention);
/* Edits the routing comment to say who has the work now. */
void comments_note_move(struct draft *draft, const struct handoff *handoff);
void comments_escalation(struct draft *draft, const struct handoff *handoff);
/*
 * Brings both kinds in line with the handoff's titles and with the event's post, if that is the handoff's; or
 * deletes them.
 */
void comments_mend(struct draft *draft, const struct handoff *handoff, bool is_of_post);
void comments_mend_escalations(struct draft *draft, const struct handoff *handoff);
void comments_delete(struct draft *draft, const struct handoff *handoff);
/* Whether the routing comment was made from a template that repeats some of the post. */
bool comments_quote_post(const struct draft *draft, const struct handoff *handoff);
const char *comments_routing_key(const struct draft *draft, const char *handoff_id);
/* The key of the comment for the handoff's first, second or later escalation. */
const char *comments_escalation_key(struct draft *draft, const struct handoff *handoff, int64_t ordinal);
/* Answers a trusted post whose block can't be used. */
void comments_fault(struct draft *draft, const char *key, const char *fault);
/* Answers an order that cannot be followed. */
void comments_refusal(struct draft *draft, const char *key, const char *reason);

/* A block for the agent to end its answer with. */
const char *comments_response_block(struct draft *draft, const struct handoff *handoff);
