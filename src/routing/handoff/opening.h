/* Opens a handoff, unless its findings are in hand or the thread is at a limit. For routing only. */
#pragma once

#include "routing/draft.h"

struct proposal {
    struct message message;
    struct findings findings; /* redacted */
    const char *agent;        /* NULL to escalate */
    const char *escalation;   /* then the reason */
    enum action action;
    int64_t hop;
    struct terms terms;
    struct handoff_order order; /* if a maintainer asks for it */
    const char *chain;          /* NULL if it starts one */
    bool from_report;
    bool requested; /* a person or an agent asked for it by label, so only work under way is a repeat */
    bool by_stranger;
    const char *reply, *reply_rule; /* in place of the routing comment's usual text */
    bool no_reply;
    bool is_question;       /* its sender asks for a person */
    const char *veto;       /* why a person is to have it in place of the agent */
    const char *adopted_id; /* if the router's own comment tells of it */
};

/* Gives the new handoff if it has yet to be offered to an agent. Call it by way of answers_open. */
struct handoff *opening_propose(struct draft *draft, const struct proposal *wanted);

/* Puts a cancelled handoff to its agent again, unless its findings are in hand elsewhere by now. */
void opening_revive(struct draft *draft, struct handoff *handoff, const char *reason);
/* What would open the same work anew. */
struct proposal opening_proposal_of(const struct draft *draft, const struct handoff *handoff);

struct findings opening_most_severe_first(struct arena *arena, const struct findings *findings);
/* True the first time that the event's post hands this finding to the agent; NULL is a person. */
bool opening_is_news(struct draft *draft, const char *agent, const struct finding *finding);
/* Lets the post hand these findings to the agent again. */
void opening_forget(struct draft *draft, const char *agent, const struct findings *findings);
/* Whether any finding of the post has gone to an agent or a person. */
bool opening_has_handed(const struct post_memory *post);
struct finding opening_redact(const struct draft *draft, const struct finding *finding);
/* Makes it the next hop in the chain of the parent, which may be NULL. */
void opening_follow(const struct draft *draft, struct proposal *proposal, const struct handoff *parent);
/* The handoff that the message's sender was given last; or NULL. */
const struct handoff *opening_parent(const struct draft *draft, const struct message *message);
