/* The notices that wake agents, each sent by every way that its agent has. */
#pragma once

#include "routing/draft.h"

#define TEXT_PRUNED "(text pruned)"

/* The notice as it is sent: with the quoted post's body and block, and no more trust than that post has. */
const char *notice_complete(struct arena *arena, const struct policy *policy, const struct effect *effect,
                            const struct quote *quote);
/* Redacted; NULL if the post has none that was read. */
json_object *notice_quoted_block(struct arena *arena, const struct policy *policy, const struct quote *quote);

/* The handoff's latest offer, as the handoff stands now. */
struct effect notice_offer(struct draft *draft, const struct handoff *handoff);
/* Sends that. Gives the notice's id, or NULL if the agent has no way to be told. */
const char *notice_offered(struct draft *draft, const struct handoff *handoff);
/* Tells the agent to stop, if it has the handoff in hand. */
void notice_cancelled(struct draft *draft, const struct handoff *handoff, const char *reason);
/* Tells the sender of a post what is wrong with its block. */
void notice_refused(struct draft *draft, const char *key, const char *fault);

/* What an originator is to hear of an answer, or of an escalation. */
json_object *notice_news_of_answer(struct draft *draft, const struct answer *answer);
json_object *notice_news_of_escalation(struct draft *draft, const struct handoff *handoff);
void notice_originator(struct draft *draft, const struct handoff *handoff, json_object *news);
/* To escalation.push, if there is one. */
void notice_maintainers(struct draft *draft, const struct handoff *handoff, json_object *news);
