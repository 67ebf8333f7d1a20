/*
 * All the changes to one discussion, in at most one mutating request. Each part gets its own verdict, and one
 * that fails costs no other. Labels are removed, then added; then come the move, the edit, the answer,
 * comments, deletions and the close. Queries go first where ids are not cached or a comment is uncertain.
 */
#pragma once

#include "github/client.h"

enum part_kind {
    PART_LABELS,
    PART_MOVE,
    PART_EDIT,
    PART_ANSWER,
    PART_COMMENT,
    PART_DELETE_COMMENT,
    PART_CLOSE,
};

/* For a label that has to be created. The colour is six hex digits. Either may be NULL. */
struct label_look {
    const char *color, *description;
};

struct write_part {
    enum part_kind kind;
    void *context; /* the caller's own */

    /* PART_LABELS, by name. GITHUB_AGAIN follows the creation of labels, or an id that proved stale. */
    struct texts add, remove;
    /* PART_MOVE, by name or slug. It too can get GITHUB_AGAIN. */
    const char *category;
    /* PART_EDIT, with body. What is NULL stays as it is. */
    const char *title;
    /* PART_COMMENT */
    const char *body, *effect; /* what comment_compose gave, and the effect that it was given */
    bool uncertain;            /* an earlier attempt may have been applied: look before posting */
    int64_t not_before;        /* by GitHub's clock, no attempt was earlier; 0 searches the whole thread */
    /* PART_DELETE_COMMENT and PART_ANSWER */
    const char *comment_node_id;
    /* PART_CLOSE: "resolved", "outdated" or "duplicate" */
    const char *reason;

    /* The results, in the write's arena. */
    struct github_verdict verdict;
    struct posted_comment {
        int64_t id;
        const char *node_id, *url;
        bool found;          /* it was there already */
        struct texts copies; /* node ids of later copies, for the caller to delete */
    } comment;
};

struct thread_write {
    struct arena *arena; /* the caller's, for the results */
    struct github_place place;
    const char *node_id; /* the discussion's */
    int64_t id, number;
    ARRAY(struct write_part) parts;
    bool only_searches; /* for uncertain comments; what is not found gets GITHUB_AGAIN */
    /* May be NULL. It gets the context that github_write was given. */
    struct label_look (*label_look)(struct arena *arena, const char *name, void *context);

    /* The results, for pacing. */
    bool mutated;          /* a mutating request may have reached GitHub */
    int64_t comments_sent; /* how many comments it held */
    /*
     * For the whole installation: GITHUB_WAIT if any request met one, even where the part is GITHUB_UNKNOWN;
     * else GITHUB_DONE. With either, wait is the longest that GitHub asked for.
     */
    struct github_verdict limit;
};

typedef void write_callback(struct thread_write *write, void *context);

/* The write, and all that it points to, must last until the callback, which may free it or write it again. */
void github_write(struct github *github, struct thread_write *write, write_callback *callback, void *context);
