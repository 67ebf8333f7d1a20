/* A decision while it is being made. For the routing layer only. */
#pragma once

#include "base/map.h"
#include "routing/decision.h"

struct draft {
    struct arena *arena;
    const struct situation *situation;
    const struct policy *policy;
    const struct event *event;
    const struct reading *reading;
    struct thread *thread;
    struct decision decision;

    struct map done;              /* the post's memory, for look-up */
    struct effect labels;         /* what rules ask for */
    const char *commanding_label; /* one of the router's, which a trusted login has just set */
    int64_t urgency;              /* the best rank among the handoffs touched; UNLIMITED if none is */
    bool acted;
    bool is_activity;   /* the event is the newest thing that anyone has done in the thread */
    bool is_retriable;  /* some of the post's work was turned down, so it counts as refused whatever else came
                           of it */
    bool has_forgotten; /* the post's list of marks has some that its map has lost */
};

/* Adds a line to the ruling's notes. */
PRINTF_LIKE(2) void draft_note(struct draft *draft, const char *format, ...);

/* True the first time that the event's post causes what the mark names. */
bool draft_once(struct draft *draft, const char *mark);
/* Lets the post cause it again. */
void draft_forget(struct draft *draft, const char *mark);

/* An id that follows from the thread and the words alone. */
PRINTF_LIKE(3) const char *draft_id(const struct draft *draft, const char *prefix, const char *format, ...);

void draft_effect(struct draft *draft, struct effect effect);
/* Counts it, if the name is an agent's and the event no backfill's, which would count old work as new. */
void draft_measure(struct draft *draft, const char *agent, enum measure measure, int64_t amount);
/* Marks a handoff as changed, so that the decision's effects are as urgent as it is. */
void draft_touch(struct draft *draft, struct handoff *handoff);
/*
 * about is the handoff that it tells of; it and the block may be NULL.
 * A comment is withheld in a locked thread, and if strangers caused it and have had their replies.
 */
void draft_comment(struct draft *draft, const struct handoff *about, const char *key, const char *text,
                   const char *block);
/* The same for the one comment that may start with a hosted agent's mention. It is withdrawn with the offer.
 */
void draft_summon(struct draft *draft, const struct handoff *about, const char *key, const char *mention,
                  const char *text, const char *block);
/* Has the comment with that key say this instead; or, with a NULL text, deleted. */
void draft_mend_comment(struct draft *draft, const char *key, const char *text, const char *block);

/* The same, but only the text's postscript is taken if the comment's own text is still known. */
void draft_amend_comment(struct draft *draft, const char *key, const char *text, const char *block);
#define REACTION_FOLLOWED "THUMBS_UP"
/* content is GraphQL's name for the reaction. */
void draft_react(struct draft *draft, const char *node_id, const char *content);

/* As draft_mend_comment, and it keeps its mention, since it may have yet to be sent. */
void draft_mend_summons(struct draft *draft, const char *key, const char *mention, const char *text,
                        const char *block);

/*
 * Has the event decided again once GitHub has been asked, and then gives true: the caller is to do no more.
 * It gives false if that has been done already, or cannot be. The words say what for.
 */
bool draft_await(struct draft *draft, struct look_up_request request, const char *words);

/* Whether someone who is not trusted caused the event. */
bool draft_is_by_stranger(const struct draft *draft);
/* Counts a stranger's handoff against the hour's limit. False if there is no room for it. */
bool draft_admit_stranger(struct draft *draft);

const char *draft_redact(const struct draft *draft, const char *text);
/* The event's post, fit to be passed on. */
struct message draft_message(const struct draft *draft);
