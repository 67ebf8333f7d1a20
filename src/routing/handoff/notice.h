/* The notices that wake agents, each sent by every way that its agent has. */
#pragma once

#include "routing/draft.h"

#define TEXT_PRUNED "(text pruned)"

struct inline_comment {
    const char *path;
    int64_t line;
    struct quote quote;
};

struct review_text {
    struct quote quote;
    ARRAY(struct inline_comment) comments;
};

struct comment_text {
    struct cited_comment comment;
    struct quote quote;
};

NAMED_ARRAY(comment_texts, struct comment_text);

/* The first post of a chain. */
struct task_text {
    int64_t number; /* 0 if there is none */
    struct message message;
    struct quote quote;
    struct comment_texts comments; /* of its thread, unless that is the notice's own */
};

/* What the store has, when a notice is sent, of all that the notice refers to. */
struct notice_parts {
    struct repository repository;
    int64_t number;
    struct handoff handoff; /* its id is NULL if there is none */
    struct quote quote;
    struct task_text task;
    ARRAY(struct quote) responses;     /* one for each of its earlier attempts */
    ARRAY(struct review_text) reviews; /* as the handoff cites them */
    struct comment_texts comments;
};

/*
 * The notice as it is sent: with the thread's present name, the handoff's titles, the quoted post's body and
 * block, and no more trust than that post has. It has only ids if that is asked for, or if the repository is
 * not open to its agent.
 */
const char *notice_complete(struct arena *arena, const struct policy *policy, const struct effect *effect,
                            const struct notice_parts *parts, bool only_ids);
/* Adds what an agent needs for the work, beside the post. */
void notice_put_work(struct arena *arena, const struct policy *policy, json_object *data,
                     const struct notice_parts *parts);
/* Adds "comments", with those whose serial is past that one, unless there are none. */
void notice_put_comments(struct arena *arena, const struct policy *policy, json_object *object,
                         const struct notice_parts *parts, int64_t after);
/* Redacted; NULL if the post has none that was read. */
json_object *notice_quoted_block(struct arena *arena, const struct policy *policy, const struct quote *quote);

/* Gives the notice's id, or NULL if the agent has no way to be told. */
const char *notice_offered(struct draft *draft, const struct handoff *handoff);
/* Tells the agent that has it in hand of a further cause. */
void notice_updated(struct draft *draft, const struct handoff *handoff);
/* Tells the sender of a chain's first handoff its chain_result. pull may be NULL. */
void notice_chain_ended(struct draft *draft, const struct handoff *first, const struct pull_news *pull);
/* Tells the agent that has it in hand of the event's comment. */
void notice_commented(struct draft *draft, const struct handoff *handoff);
/* Tells the agent to stop, if it has been offered the handoff and may think that it still has it. */
void notice_cancelled(struct draft *draft, struct handoff *handoff, const char *reason);
/* Tells its sender that it was cancelled; or escalation.push, if a stranger did that and the sender can't be
 * told. */
void notice_given_up(struct draft *draft, const struct handoff *handoff);
/* Tells the sender of a post why nothing came of it. */
void notice_refused(struct draft *draft, const char *key, const char *fault);

/* What an originator is to hear of an answer, or of an escalation. */
json_object *notice_news_of_answer(struct draft *draft, const struct answer *answer);
json_object *notice_news_of_escalation(struct draft *draft, const struct handoff *handoff);
void notice_originator(struct draft *draft, const struct handoff *handoff, json_object *news);
/* To escalation.push and escalation.chat, where they are set. */
void notice_maintainers(struct draft *draft, const struct handoff *handoff, json_object *news);
