/* What github_write is given, and what it gives back. */
#pragma once

#include "event/event.h"
#include "github/client/client.h"
#include "routing/effect.h"

struct policy;

/* A comment, or the opening post of a thread that was created. */
struct posted_comment {
    int64_t id;
    const char *node_id, *url;
    bool found;          /* it was there already */
    struct texts copies; /* node ids of later copies, for the caller to delete */
};

struct write_part {
    const struct effect *effect;
    bool uncertain; /* an earlier attempt may have been applied, so a post is looked for before it is sent */
    const char *target; /* the node id of the comment to edit or delete */

    /* The results, in the write's arena. GITHUB_AGAIN follows the creation of labels, or a stale id. */
    struct github_verdict verdict;
    struct posted_comment comment;
    struct texts
        strays; /* labels that it set under a name that they no longer have, for the caller to take off */
};

/* A delivery that a write is sure to have caused. */
struct write_echo {
    const char *action; /* as GitHub's log names it */
    int64_t comment_id; /* or 0 */
    const char *label;  /* or NULL */
};

/* An EFFECT_CREATE must be the only part. It needs no kind, place, ids or number, and sets all but the ids.
 */
struct thread_write {
    struct arena *arena; /* the caller's, for the work and its results */
    const struct thread_kind *kind;
    const struct policy *policy; /* for the look of labels that have to be created */
    struct github_place place;
    const char *node_id;
    int64_t id, number;
    ARRAY(struct write_part) parts;
    bool only_searches; /* for uncertain comments; what is not found gets GITHUB_AGAIN */
    bool counts_echoes; /* labels and moves then cost a request more */

    /* The results, which start zeroed. */
    int64_t began; /* by the steady clock */
    ARRAY(struct write_echo) echoes;
    bool mutated;          /* a mutating request may have reached GitHub */
    int64_t comments_sent; /* how many posts it held */
    /*
     * For the whole installation: GITHUB_WAIT if any request met one, even where the part is GITHUB_UNKNOWN;
     * else GITHUB_DONE. With either, wait is the longest that GitHub asked for.
     */
    struct github_verdict limit;
    struct event created; /* once an EFFECT_CREATE is done; the title and body are as sent, with the marker */
};
