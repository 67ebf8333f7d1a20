/* A handoff: one post's findings for one agent, followed to its end. */
#pragma once

#include "event/pull.h"
#include "post/findings.h"
#include "post/rj_command.h"
#include "routing/rules/rule.h"

enum handoff_state {
    HANDOFF_QUEUED,
    HANDOFF_OPEN,
    HANDOFF_ACKNOWLEDGED,
    HANDOFF_RESOLVED,
    HANDOFF_ESCALATED,
    HANDOFF_CANCELLED,
    HANDOFF_JOINED, /* waits for its leader, which has the same findings */
};
extern const char *const handoff_state_names[];

/* When something happened, by GitHub's clock. Comment ids order what happened within one second.
 * A comment made through a tool is routed before GitHub gives it an id, and has a negative one. It follows
 * all that was known then, and precedes all that arrives later. */
struct moment {
    int64_t at;
    int64_t comment_id;
};

bool moment_no_later(struct moment a, struct moment b);

/* What a handoff keeps of a post: redacted, and without a stranger's title unless it is marked untrusted. */
struct message {
    int64_t post_id;
    const char *node_id;
    const char *url;
    struct moment moment;
    const char *from; /* an agent, or a login */
    const char *author;
    int64_t copy_id; /* of the comment after a transfer, which gives it a new one; COPY_UNKNOWN until that is
                        seen */
    const char *title;
    const char *post, *hash; /* its key and its body's hash, NULL for a label; the store has the text */
    json_object *meta;       /* what the router's block repeats of the post's; NULL if none was read */
    bool trusted;
    const char *pinned,
        *approved_by; /* the hash of the version of a stranger's post that a person approved */
    int64_t approved_at;
};
extern const struct shape message_shape;
#define COPY_UNKNOWN (-1)

/* A review that asks for the work. The store has its text. */
struct cited_review {
    const char *post, *author, *state, *url;
    int64_t at;
};

/* A trusted person's comment. The store has its text. */
struct cited_comment {
    const char *post, *author, *url;
    struct moment moment;
    int64_t serial; /* in the order in which the router has heard of them, from 1 */
};

NAMED_ARRAY(cited_comments, struct cited_comment);
extern const struct shape cited_comment_shape;

enum order_way {
    VIA_API,
    VIA_CLI,
    VIA_DASHBOARD,
    VIA_COMMAND,
    VIA_LABEL,
};
extern const char *const order_way_names[];

/* What a person has said is to become of a handoff. */
struct handoff_order {
    enum verb verb;
    const char *agent; /* who is to have it; NULL if it is to end */
    const char *by;    /* a login, or what an operator's program calls its user; or NULL */
    enum order_way via;
    struct moment moment; /* an operator's is by the router's clock */
    bool is_in_force;     /* the offer that it caused has neither failed nor ended */
};
extern const struct shape handoff_order_shape;

bool handoff_order_is_from_thread(const struct handoff_order *order);
/* Adds it as "order", as operators see it; nothing if there was none. */
void handoff_order_put(json_object *object, const struct handoff_order *order);
/* As the subject of a sentence. */
const char *handoff_order_giver(const struct handoff_order *order);

/* What a rule has made of a handoff, beyond its findings. */
struct terms {
    const char *rule;
    const char *instructions;      /* redacted */
    const char *bare_instructions; /* the same with none of a post's text, for when that is to go */
    enum done_when done_when;
    const char *commit; /* in a pull request: its head at the time */
    bool is_round;      /* it is about that commit, and known by it and its rule */
    bool is_outdated;   /* the head has moved on since, or an approval was dismissed */
    bool is_to_author;
    bool is_guard; /* a rule has escalated the pull request itself */
    bool is_stall;

    /* Its causes. */
    enum checks_result checks;
    struct checks failed_checks;
    ARRAY(struct cited_review) reviews;
};

/* What GitHub has shown, who did it (NULL if that is not known), and where. */
struct evidence {
    const char *words, *login, *url;
};

/* An agent's work on the present offer, if it reports progress. */
struct run {
    bool is_running;
    int64_t heard_at;
    int64_t spare;            /* how much later than the handoff's due_at its respond_within ends */
    const char *note;         /* redacted */
    struct evidence evidence; /* that settles it once the run ends; its words are NULL if there is none */
};

/* An offer that came to nothing. The store has the text of the response, if there was one. */
struct past_attempt {
    const char *agent, *reason;
    int64_t number;
    const char *post, *url;
    bool is_question;        /* the agent called a person */
    int64_t comments_before; /* the serial of the thread's last comment at that time */
};

struct retry {
    bool is_waiting;                     /* it is queued until its deadline, which offers it again */
    int64_t waits;                       /* with the present agent */
    int64_t deferred;                    /* for how long, in all, that agent has said "later" */
    ARRAY(struct past_attempt) attempts; /* the last few */
};

struct handoff {
    const char *id;
    struct message message;
    bool from_report;
    bool by_stranger;         /* a stranger caused it, or the handoff that it follows from */
    bool adopted;             /* it is known only from the router's comment */
    const char *reply_rule;   /* whose template the routing comment was made from */
    struct findings findings; /* the most severe first */
    const char *priority;
    enum action action;
    int64_t hop;
    struct terms terms;
    struct run run;
    struct retry retry;
    struct handoff_order order;   /* the last; zeroed if there was none */
    struct past_attempt question; /* what an agent last said, if that led to the last escalation */
    const char *chain;            /* the id of the first handoff of its chain; NULL if it is that */
    int64_t chain_restarts;       /* of such a first: how often an order has had it go on after its end */
    const char *chain_result;     /* of such a first: the last that its sender was told */

    enum handoff_state state;
    const char *reason;  /* for the state */
    const char *agent;   /* whose it is now; NULL if it was escalated for want of one */
    struct texts agents; /* all that it was ever put to */
    const char *leader;  /* the handoff that this one joined */
    bool silent;         /* its sender hears the outcome from the leader */
    int64_t attempt;     /* offers to the present agent */
    int64_t offers, escalations, cancellations, late_responses;
    int64_t offers_ended; /* the agent of each offer up to this one knows that it no longer has the work */
    int64_t comments_offered;  /* the serial of the thread's last comment at the time of the offer */
    bool has_comments;         /* its thread has some for it */
    const char *moved_for;     /* why it last went from one agent to another */
    const char *escalated_for; /* the reason of the last escalation */
    bool claimed;              /* its agent says that it is done, and GitHub has yet to show that */
    bool overdue;              /* it has missed a deadline since it was last assigned */
    bool revivable;            /* it was cancelled only because its thread was closed */

    /* By the router's clock. */
    int64_t created_at, offered_at, acknowledged_at, ended_at;
    int64_t given_at;  /* of the first offer since it was put to its agent; 0 before that, and once the agent
                          has given up */
    bool has_missed;   /* since then */
    int64_t due_at;    /* 0 or UNLIMITED if nothing is due */
    int64_t suspended; /* the time that it had left when the configuration lost its agent; else 0 */
    int64_t suspended_at;
    const char *offer;   /* the id of the notice of its present offer; or NULL */
    const char *untold;  /* the effect that tells the agent, until a deadline has allowed for its delay */
    int64_t answered_at; /* by GitHub's clock: the last answer or close that acted on it */
    int64_t answered_in; /* the id of that answer's comment, or 0 */

    bool changed, findings_changed, is_new; /* by this decision; not stored */
};
/* Without the findings, which seldom change, and due_at, so that all deadlines can move at once. */
extern const struct shape handoff_shape;
extern const struct shape handoff_findings_shape;

NAMED_ARRAY(handoffs, struct handoff *);

enum {
    RANK_OF_STRANGERS = SEVERITY_UNRANKED + 1,
    RANK_OF_IDLE_RULES
};
/* Its place in queues: the lowest goes first. */
int handoff_rank(const struct handoff *handoff);

bool handoff_state_is_unfinished(enum handoff_state state);

/* Open or acknowledged: it uses the agent's capacity. */
bool handoff_is_offered(const struct handoff *handoff);
/* Offered or queued. */
bool handoff_is_unfinished(const struct handoff *handoff);
/* Unfinished, or it has joined another that is. */
bool handoff_is_pending(const struct handoff *handoff);
/* Unfinished, or it waits for a person. */
bool handoff_awaits_answer(const struct handoff *handoff);
/* It has joined another, and is to hear when that one ends. */
bool handoff_awaits_leader(const struct handoff *handoff);
const struct finding *handoff_finding(const struct handoff *handoff, const char *fingerprint);
/* The id of the first handoff of its chain. */
const char *handoff_chain(const struct handoff *handoff);
/* Of such a first: whether its sender has been told the final result. */
bool handoff_chain_has_ended(const struct handoff *first);
/* Whether its agent reports progress, or has just ended such a run with a claim. Whatever happens then is its
 * work. */
bool handoff_is_at_work(const struct handoff *handoff);
/* Of a pull request's commit. */
bool handoff_is_review(const struct handoff *handoff);
