/* One page of a long list, the newest first, at a bounded cost whatever the filters. */
#pragma once

#include "store/db.h"

#define LIST_UNFINISHED "unfinished"
#define LIST_UNDECIDED "undecided"
#define LIST_ALL "all"
#define LIST_PENDING "pending" /* effects that the router has yet to send */
#define LIST_NO_AGENT "(none)"

/* What is NULL or 0 is not asked for. Texts ignore letter case. */
struct list_filter {
    int64_t cursor, limit;
    int64_t thread_key;
    const char *state; /* a state or an outcome in lower case, or one of the words above */
    const char *repository, *kind, *source, *sender, *agent, *lane, *search, *thread_name;
    struct texts aliases; /* of the agent */
    bool was_renamed;     /* the repository */
    bool overdue, unsettled, hides_echoes;
    bool wants_total;
};

struct list_page {
    ARRAY(int64_t) ids;
    struct texts handoff_ids;
    int64_t total;  /* from the cursor on */
    bool has_total; /* it was wanted, and an index has it or the list ends within the rows that a page looks
                       at */
    int64_t
        next; /* the cursor of the next page; 0 after the last. A page before that may be short, or empty */
};

struct list_page lists_events(struct db *db, struct arena *arena, const struct list_filter *filter);
struct list_page lists_effects(struct db *db, struct arena *arena, const struct list_filter *filter);
struct list_page lists_handoffs(struct db *db, struct arena *arena, const struct list_filter *filter);
/* Those that the filter's agent holds or has sent: all, or the unfinished ones. */
struct list_page lists_handoffs_of_agent(struct db *db, struct arena *arena,
                                         const struct list_filter *filter);
struct list_page lists_handoffs_of_chain(struct db *db, struct arena *arena, const char *chain,
                                         const struct list_filter *filter);
