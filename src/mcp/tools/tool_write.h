/*
 * What the tools that write have in common. Each finds its thread, then in one transaction adds its effect to
 * the outbox and routes it as the caller's, then waits briefly for GitHub's answer.
 */
#pragma once

#include "mcp/tool.h"
#include "routing/effect.h"
#include "store/threads.h"

#define QUEUED_ADVICE                                                                                        \
    "A status of \"queued\" means that the router will send it later, and \"not_posted\" that it took "      \
    "effect although GitHub does not show it: do not send it again."

struct tool_write;

/* In the transaction. It refuses only before it has changed anything. */
typedef bool tool_write_act(struct transaction *tx, struct tool_write *job, struct error *refusal);

struct tool_write {
    struct tool_call *call;
    void *context; /* the tool's own */
    tool_write_act *act;
    int64_t asked_at;   /* when the call began */
    int64_t github_now; /* the same by GitHub's clock, in whole seconds */

    /* Set for the act. */
    struct stored_thread stored;
    struct event event; /* the facts, the caller and a time no earlier than all that the thread has seen */

    /* For an answer: how often the work in hand was offered. A new offer makes a new write. */
    int64_t offers;
    struct texts labels; /* that the call sets */
    int64_t effect_id;   /* the one to wait for; 0 if there is nothing to send */
    bool repeated;

    tool_next *next; /* once the thread is found */
    bool wants_fresh;
    struct event remembered; /* the thread as the store has it; zeroed if it has not */
    bool must_not_ask;       /* GitHub has said to wait */
    const char *named_as;    /* the name that GitHub could not be asked about; or NULL */
};

/* It becomes the call's context. */
struct tool_write *tool_write_new(struct tool_call *call, tool_write_act *act, void *context);
/*
 * Finds the thread that the arguments name: a handoff's in the store, and one that is given by its name on
 * GitHub. If that can't be reached, the store's will do unless fresh, and the name is confirmed before the
 * write is sent. Goes on with next, on the loop's thread, or ends the call.
 */
void tool_write_find_thread(struct tool_write *job, bool fresh, tool_next *next);
/* Runs the act, and ends the call with what became of its effect. */
tool_next tool_write_commit;
/* Likewise, once the labels and categories pass the check. A dry run has none, and skips it. */
void tool_write_commit_checked(struct tool_call *call, tool_check *check);

/* The negative id that routing knows the call's post by. */
int64_t tool_write_post_id(struct transaction *tx);
/* A marker's key that starts so, and from which the post can be rebuilt. */
const char *tool_write_stamp(struct transaction *tx, const struct tool_write *job, const char *stem);
/* A new effect's key; or NULL, with effect_id set, if the caller has written the same of late. */
const char *tool_write_claim(struct transaction *tx, struct tool_write *job, enum effect_kind kind,
                             const char *content);
void tool_write_add(struct transaction *tx, struct tool_write *job, struct effect effect);
/* Refuses a post whose block routing would refuse. */
bool tool_write_check(struct transaction *tx, const struct tool_write *job, const struct event *event,
                      struct error *refusal);
void tool_write_route(struct transaction *tx, const struct tool_write *job, const struct event *event);

/* Refuses a discussion that the caller did not create. */
bool tool_write_is_own(const struct tool_write *job, struct error *refusal);
/* The opening post as GitHub gave it; NULL if GitHub was not asked. */
const char *tool_write_present_body(const struct tool_write *job);
/* Names the thread in the call's result. */
void tool_write_put_discussion(const struct tool_call *call);
