/* What the router remembers of a pull request, beside what it does of any thread. */
#pragma once

#include "event/pull.h"

/* An issue's chain, as a pull request that closes the issue finds it. */
struct chain_link {
    int64_t issue;
    const char *chain;      /* the id of its first handoff */
    const char *originator; /* an agent or a maintainer; or NULL */
    const char *holder;     /* the agent that has or had the issue; or NULL */
    const char *priority;
    bool by_stranger;
    bool is_at_work; /* see handoff_is_at_work */
    bool is_active;  /* some handoff in the issue is unfinished, or waits for a person */
};
extern const struct shape chain_link_shape;

/* What an open pull request in a chain waits for. board.sql has the names too. */
enum pull_stage {
    PULL_OFF_BOARD,
    PULL_UNDER_REVIEW, /* some agent has been asked for one */
    PULL_AWAITS_READINESS,
    PULL_AWAITS_CHECKS,
    PULL_AWAITS_FIX,
    PULL_AWAITS_REVIEW, /* or the merge */
};
extern const char *const pull_stage_names[];

struct pull {
    const char *author;
    struct pull_state state; /* as of seen_at, by GitHub's clock */
    int64_t seen_at;
    struct texts earlier_heads; /* the last few */
    bool is_closed;
    int64_t closed_changed_at;
    bool is_read;          /* its text has been seen with its writer, so it has joined what it is to join */
    bool was_found_closed; /* by the last look-up */
    bool is_watched;       /* a rule could take its checks */

    /* Of the head. */
    enum checks_result checks; /* as last routed */
    struct changed_files files;
    struct texts reviewers; /* who have approved it, or asked for changes */
    bool is_approved;       /* by a maintainer */
    struct texts cleared;   /* the rules whose escalations a person has resolved */

    int64_t last_request;  /* the event of the last review that asked for changes, unless that has waited for
                              the join */
    int64_t guarded_event; /* the last that a rule escalated */

    struct texts issues;       /* the numbers of those whose chains it has joined */
    struct chain_link chain;   /* the first of those. It keeps the holder only if the work is that agent's */
    const char *reported;      /* what those issues last heard of it */
    const char *first_handoff; /* of the chain that it is in, or has begun; or NULL */
    enum pull_stage stage;
    int64_t merged_at; /* by the router's clock, if it has a chain */
    bool is_counted;   /* among its agent's pull requests that have ended */
    bool is_idle;      /* its timer for a stall runs, or has run out */
};
extern const struct shape pull_shape;
