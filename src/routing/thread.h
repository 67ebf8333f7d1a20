/* What the router remembers of one thread, and of each post in it. */
#pragma once

#include "routing/handoff/handoff.h"
#include "routing/last_seen.h"
#include "routing/pull.h"
#include "routing/repository.h"

/* An acknowledgement, a response or an escalation, by block or by label. */
struct answer {
    enum message_type type;
    struct message message;
    bool by_label;
    bool by_maintainer; /* it may answer any agent's handoff */
    bool is_history;    /* the store may not know that the handoff which it names was passed to its sender */
    const char *handoff_id;
    struct texts fingerprints;
    int64_t attempt; /* 0 if it names none */
    enum outcome outcome;
    enum action action;
    bool via_router;
    const char *to;
    const char *severity;
};

/*
 * Who wrote a version of the title or the opening post. Every webhook holds both texts, but names an editor
 * only of what it changed, and webhooks come in any order. So a text is known by its hash.
 */
struct version {
    const char *hash;
    const char *editor; /* NULL for the author, and for an agent's tool */
};

/* The last few that were heard of. */
NAMED_ARRAY(versions, struct version);

/* How often something has happened in a thread. */
struct tally {
    const char *name;
    int64_t count;
};

/* When a maintainer last set or removed an agent's label, by GitHub's clock. */
struct label_change {
    const char *agent;
    int64_t at;
};

/* What idle rules go by. New activity clears all but read_at and has_work. */
struct idle {
    int64_t active_at;         /* by GitHub's clock: when anyone but the router last touched the thread */
    int64_t acted_at, read_at; /* by the router's: when a rule last acted, and when they were last tried */
    struct texts fired;        /* the rules that have acted, by name */
    struct texts passed;       /* those that were due and did not, by signature, until the thread changes */
    struct texts labels;       /* that they have set */
    bool has_work;             /* some handoff is unfinished or escalated */
    int64_t warned_after;      /* a rule's reply is to stand after this time, and no read has shown it yet */
    /* If the last action was to close or lock: what it takes to check that when it is sent, and to take it
     * back. */
    struct texts ending;          /* the rules, by name */
    const char *ending_signature; /* see idle_signature */
    int64_t earlier_acted_at;
};

/* How much of a thread's handoffs is loaded. */
enum thread_detail {
    DETAIL_NONE,
    DETAIL_SUBJECT, /* all of them, but the findings of only the event's handoff, or those of its post */
    DETAIL_ALL,
};

struct thread {
    int64_t key; /* the store's, which stands for the repository's id and the number */
    const struct thread_kind *kind;
    enum thread_detail detail;

    int64_t id;       /* see thread_kind_id. Markers and handoff ids follow from it */
    int64_t first_id; /* the one that it had before any transfer, by which its opening post's finding is
                         known; or 0 */
    const char *node_id;
    struct repository repository; /* stored apart */
    int64_t number;
    const char *url;
    const char *author;
    const char *creator; /* the agent that made it through a tool, under the router's login */
    struct versions bodies, titles;
    const char *title_hash; /* of the newest title that was seen */
    int64_t title_at;
    const char *category; /* where a rule last moved it */

    /* By GitHub's clock. A reopening revives the work, unless it is by the stranger who opened the thread. */
    int64_t closed_at, reopened_at, revived_at, lock_changed_at;
    bool closed_by_stranger; /* who opened it; that ends only the work that strangers caused */
    bool closing;            /* a rule is closing it, which cancels nothing */
    bool close_confirmed;    /* and GitHub has reported that close */
    bool reopening;
    bool locked;
    bool gone; /* deleted or transferred */
    bool deleted;
    const char *moved_to; /* owner/name#number */
    bool stopped;         /* it has reached a limit, and been escalated for that */
    int64_t uncounted;    /* how many handoffs it had when a person last lifted a stop */
    const char *severity; /* set by a label */
    int64_t severity_at;

    struct texts labels; /* those that follow from its handoffs, as last asked of GitHub */
    struct last_seen seen;
    struct idle idle;
    ARRAY(struct label_change) label_changes;
    int64_t stranger_edited_at;     /* the opening post, or a comment that was handed off */
    int64_t arrived_at;             /* by a transfer */
    struct cited_comments comments; /* the last few, oldest first */
    int64_t comment_count;          /* of all that were ever among them */
    bool is_known_from_start;
    bool has_other_comments; /* by trusted logins, which are not among those */
    ARRAY(struct tally) tallies;
    NAMED_ARRAY(answers, struct answer) early_answers; /* they may have outrun their handoff */

    struct pull pull;   /* zeroed unless it is one */
    struct pulls pulls; /* of an issue: those that have joined its chains */

    struct handoffs handoffs; /* oldest first; stored apart */
};
extern const struct shape thread_shape;

/* The newest version of a post's text, which is what notices quote. */
struct post_version {
    const char *hash;
    int64_t at;
    bool trusted, has_block; /* the block only if it was read */
};

struct post_memory {
    struct post_version newest; /* stored apart */
    int64_t edited_at;          /* of the newest edit */
    struct texts replaced;      /* the hashes of the bodies that the edits of that second replaced */
    bool deleted;
    struct texts done;            /* what the post has already caused */
    struct texts replies;         /* for each reply that quotes it, the names of the rules, one a line */
    struct review_details review; /* of an inline comment */
};
extern const struct shape post_memory_shape;

struct handoff *thread_handoff(const struct thread *thread, const char *id);
/* A person has dealt with it, so its limits count from here. */
void thread_lift_stop(struct thread *thread);
/* Whether a handoff is unfinished or escalated; as it was last noted, if they are not loaded. */
bool thread_has_work(const struct thread *thread);
int64_t thread_idle_since(const struct thread *thread);
bool thread_is_closed(const struct thread *thread);
/* A copy that can be changed without changing the original. */
struct thread thread_copy(struct arena *arena, const struct thread *thread);
/* Counts one more, unless that would pass the limit. */
bool thread_count(struct arena *arena, struct thread *thread, const char *name, int64_t limit);

/* Leaves the items that were there as they are, so that a copy of the list can be changed. */
void versions_add(struct arena *arena, struct versions *versions, struct version version);
/* Adds all who are known to have written that version. False if it is not known. */
bool versions_find_editors(struct arena *arena, const struct versions *versions, const char *hash,
                           struct texts *editors);
