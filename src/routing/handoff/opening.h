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
    bool from_report;
    bool requested;    /* a person or an agent asked for it by label, so only work under way is a repeat */
    const char *reply; /* in place of the routing comment's usual text */
    bool no_reply;
};

/* Gives the new handoff if it has yet to be offered to an agent. Call it by way of answers_open. */
struct handoff *opening_propose(struct draft *draft, const struct proposal *proposal);

struct findings opening_most_severe_first(struct arena *arena, const struct findings *findings);
/* True the first time that the event's post hands this finding to the agent; NULL is a person. */
bool opening_is_news(struct draft *draft, const char *agent, const struct finding *finding);
/* Whether any finding of the post has gone to an agent or a person. */
bool opening_has_handed(const struct post_memory *post);
struct finding opening_redact(const struct draft *draft, const struct finding *finding);
/* One more than that of the handoff which the message's sender was given last. */
int64_t opening_hop(const struct draft *draft, const struct message *message);
