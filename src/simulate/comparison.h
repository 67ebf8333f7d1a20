/* Counts what a policy does in each thread, so that two can be compared. */
#pragma once

#include "base/map.h"
#include "simulate/simulation.h"

enum side {
    SIDE_CURRENT,
    SIDE_NEW,
    SIDE_COUNT,
};

enum consequence_kind {
    CONSEQUENCE_RULE,
    CONSEQUENCE_SHADOW_RULE,
    CONSEQUENCE_HANDOFF,
    CONSEQUENCE_ESCALATION,
    CONSEQUENCE_UNROUTED,
    CONSEQUENCE_REFUSAL,
    CONSEQUENCE_STATE,
    CONSEQUENCE_LABEL,
    CONSEQUENCE_KNOWN_LABEL,
    CONSEQUENCE_UNLABEL,
    CONSEQUENCE_MOVE,
    CONSEQUENCE_CLOSE,
    CONSEQUENCE_REOPEN,
    CONSEQUENCE_LOCK,
    CONSEQUENCE_REACT,
    CONSEQUENCE_REPLY,
    CONSEQUENCE_NOTICE,
    CONSEQUENCE_KIND_COUNT,
};
extern const char *const consequence_kind_names[];

/* It holds nothing of a post's text. */
struct consequence {
    enum consequence_kind kind;
    const char *name; /* the rule, agent, label and so on; may be "" */
    int64_t counts[SIDE_COUNT];
    uint64_t contents[SIDE_COUNT]; /* a hash of a reply's text, of a label made from a form, or of a handoff's
                                      findings and terms */
};

/* Zeroed, it is empty. */
struct consequences {
    struct consequence **items;
    size_t count, capacity;
    struct map index;
};

/* Adds a copy to the list, or its counts to the consequence of that kind and name. */
void consequences_add(struct arena *arena, struct consequences *consequences,
                      const struct consequence *consequence);
/* By kind and name. */
void consequences_sort(struct consequences *consequences);
bool consequence_differs(const struct consequence *consequence);

/* One policy in a simulation. Only one thread at a time may use it and its arena. */
struct contender {
    struct arena *arena;
    enum side side;
    int64_t since; /* what happens before is not counted */
    struct simulation *simulation;
    ARRAY(struct consequences) threads; /* by their keys in the simulation */
    int64_t thread_key;                 /* of the present decision */
};

/* Set the first three members before. */
void contender_start(struct contender *contender, const struct policy *policy, const char *own_login);
struct consequences *contender_thread(struct contender *contender, int64_t key);
