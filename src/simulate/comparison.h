/* Feeds one thread's events to two policies, and counts what each of them does. */
#pragma once

#include "base/map.h"
#include "simulate/simulation.h"

enum side {
    SIDE_CURRENT,
    SIDE_NEW,
    SIDE_COUNT,
};

enum deed_kind {
    DEED_RULE,
    DEED_SHADOW_RULE,
    DEED_HANDOFF,
    DEED_ESCALATION,
    DEED_UNROUTED,
    DEED_REFUSAL,
    /* The rest are details of a thread, and are not added up. */
    DEED_STATE,
    DEED_LABEL,
    DEED_UNLABEL,
    DEED_MOVE,
    DEED_CLOSE,
    DEED_REPLY,
    DEED_NOTICE,
};
extern const char *const deed_kind_names[];

/* It holds nothing of a post's text. */
struct deed {
    enum deed_kind kind;
    const char *name; /* the rule, agent, label and so on; may be "" */
    int64_t counts[SIDE_COUNT];
    uint64_t contents[SIDE_COUNT]; /* a hash of a reply's text, or of a handoff's findings and terms */
};

/* Zeroed, it is empty. */
struct deeds {
    struct deed **items;
    size_t count, capacity;
    struct map index;
};

/* Adds a copy to the list, or its counts to the deed of that kind and name. */
void deeds_add(struct arena *arena, struct deeds *deeds, const struct deed *deed);
/* By kind and name. */
void deeds_sort(struct deeds *deeds);
bool deed_differs(const struct deed *deed);

struct comparison;

/* It lives as long as the arena. What happens before the time `since` is not counted. */
struct comparison *comparison_new(struct arena *arena, const struct policy *const policies[SIDE_COUNT],
                                  const char *own_login, int64_t since);
void comparison_feed(struct comparison *comparison, const struct event *event, int64_t time);
/* Runs the clocks up to a time. */
const struct deeds *comparison_finish(struct comparison *comparison, int64_t until);
