/* What goes into a decision, and what comes out. */
#pragma once

#include "routing/effect.h"
#include "routing/measure.h"
#include "routing/reading.h"

/* How busy an agent is. A count matters only where the agent has a limit on it. */
struct load {
    const char *agent;
    int64_t offered;
    int64_t offers_this_hour, offers_today;
    bool has_queue;
    int64_t eases_at; /* when the next of those offers stops counting, or UNLIMITED; not stored */
};

/* How many more offers the agent can take now; 0 or less if none. */
int64_t load_room(const struct load *load, const struct agent *agent);
/* Strangers' work is offered only while half of the agent's capacity is free. It has an hourly limit of its
 * own. */
bool load_admits_stranger(const struct load *load, const struct agent *agent);

/* A finding as it stands in a handoff of another thread in the repository. */
struct precedent {
    const char *fingerprint, *severity;
    const char *handoff_id, *from;
    const char *agent; /* NULL if it went straight to a person */
    enum handoff_state state;
    int64_t ended_at;
};

/* What strangers have had this hour: all of them under the repository's owner, and the event's sender. */
struct stranger_usage {
    int64_t by_all, by_sender;
};

/* What the rest of the store says. Zeroed, it is an idle router. */
struct facts {
    ARRAY(struct load) loads; /* in the order of the policy's agents */
    ARRAY(struct precedent) precedents;
    struct texts running; /* the agents that report progress on the thread's chain in another thread */
    bool is_busy;         /* for a deadline: the handoff's agent reports progress on other work */
    ARRAY(struct chain_link) links; /* for a pull request */
    struct stranger_usage untrusted_offers, untrusted_replies;
    bool
        is_history; /* the event was fetched afterwards, perhaps for a store that has lost what followed it */
    bool is_backfill;        /* and its sender no longer waits for a reply */
    bool is_unknown_echo;    /* it shows a comment of the router's that the store has no effect for */
    bool is_of_tool_post;    /* it changes a comment that a tool made, which is known by another id */
    bool close_failed;       /* the close that a rule asked for was parked, dropped or undone */
    bool reopen_failed;      /* likewise for a reopening */
    int64_t told_at;         /* for a deadline: when the handoff's untold effect was first tried, or 0 */
    const char *undelivered; /* for a deadline: why the offer has reached its agent by no way; or NULL */
};
extern const struct shape facts_shape;

/* Adds what one of a handoff's findings is a precedent for: each agent that it was put to, or a person. */
void facts_add_precedents(struct arena *arena, struct facts *facts, const struct handoff *handoff,
                          const struct finding *finding);

struct situation {
    const struct policy *policy;
    const struct event *event;
    const struct thread *thread; /* zeroed if it is new */
    const struct post_memory *post;
    const struct reading *reading;
    struct facts facts;
    int64_t now;
    int64_t event_id; /* in the journal */
    bool can_look_up; /* a dry run and a simulation cannot */
};

enum ruling_outcome {
    RULING_IGNORED,  /* there was nothing to do */
    RULING_ROUTED,   /* something followed */
    RULING_UNROUTED, /* findings that no rule took */
    RULING_REFUSED,
    RULING_ECHO,    /* the router's own doing */
    RULING_WAITING, /* for a look-up, after which it is decided again */
};
extern const char *const ruling_outcome_names[];

/* A handoff came into being, changed state or was offered again. */
struct change {
    const char *handoff_id, *from, *agent;
    enum handoff_state state;
    int64_t attempt;
    const char *reason;
};
extern const struct shape change_shape;

/* The part of a decision that is kept with its event. It holds no unredacted text. */
struct ruling {
    enum ruling_outcome outcome;
    const char *reason;
    const char *from;
    const char *type;
    struct texts rules, shadow_rules;
    ARRAY(struct change) handoffs;
    struct handoff_order order; /* the last that was followed */
    const char *command;        /* what was typed, if the event is a label that stands for it */
    const char *approved_by;    /* who has hereby approved a stranger's post */
    int64_t unrouted;
    int64_t overflow; /* strangers' handoffs and replies that a limit held back */
    struct texts notes;
};
extern const struct shape ruling_shape;
/* As it is kept, logged and shown. The shape alone lacks the order. */
json_object *ruling_to_json(struct arena *arena, const struct ruling *ruling);

/* For the handoffs that joined this one. */
struct ending {
    const char *handoff_id;
    const char *state; /* a state's name, or LEADER_GONE */
    json_object *news; /* what their senders are to hear */
};
#define LEADER_GONE "gone"

/* What to ask GitHub. The thread's opening post and its state always come with it. */
struct look_up_request {
    int64_t event_id; /* that waits for it; or 0 */
    bool checks, files, closers;
    bool idle;          /* before an idle rule acts */
    bool outwaits_lag;  /* an older state would mislead, so it is asked after github.read_lag; not stored */
    const char *review; /* the node id of one whose inline comments are wanted */
    int64_t review_id;
};
extern const struct shape look_up_request_shape;

/* An event for another thread of the repository. */
struct relay {
    int64_t number;
    struct pull_news news;
};

/* The router's own event of that type is due for the thread at that time; or with UNLIMITED, no longer. */
struct timer_change {
    enum event_action action;
    int64_t due_at;
};

struct decision {
    struct ruling ruling;
    struct thread thread; /* its id is 0 if there is nothing to save */
    struct post_memory post;
    ARRAY(struct effect) effects;
    struct texts withdrawn; /* handoffs whose earlier offers are no longer current */
    ARRAY(struct ending) endings;
    struct measurements measurements;
    struct load *loads;
    struct texts offers; /* the agent of each offer made */
    int64_t untrusted_offers, untrusted_replies;
    ARRAY(struct relay) relays;
    ARRAY(struct timer_change) timers;
    struct look_up_request look_up;
    const char *look_up_key; /* NULL if the event does not wait */
    int64_t idle_due_at;
    bool idle_rule_acted, drops_idle_writes;
    bool reads_checks;        /* once they have settled */
    const char *opens_for;    /* a command hands the opening post to this agent, as its label would */
    int64_t repeated_event;   /* to be put to the rules again */
    int64_t original_comment; /* the event is to be decided again as one of that comment */
    bool repository_changed;  /* then the thread's repository is to be saved, even if its id is 0 */
    bool moves;               /* its handoffs go on in the thread that a transfer has made */
};
