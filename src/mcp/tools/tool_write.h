/*
 * What the tools that write have in common. Each finds its thread, then in one transaction adds its effect to
 * the outbox and routes it as the caller's, then waits briefly for GitHub's answer.
 */
#pragma once

#include "github/read/history.h"
#include "mcp/tool.h"
#include "routing/effect.h"
#include "store/threads.h"

extern const struct tool reply_tool, label_tool, create_tool, update_tool, mark_answer_tool;
extern const struct tool handoff_send_tool, handoff_acknowledge_tool, handoff_respond_tool,
    handoff_escalate_tool;

#define WRITING_ADVICE                                                                                       \
    "A status of \"queued\" means that the router will send it later: do not send it again."

struct writing;

/* In the transaction. It refuses only before it has changed anything. */
typedef bool writing_act(struct round *round, struct writing *writing, struct error *refusal);

struct writing {
    struct tool_call *call;
    void *context;          /* the tool's own */
    struct history history; /* its thread holds the facts; it has the opening post only if GitHub was asked */
    int64_t asked_at;       /* when the call began */
    int64_t github_now;     /* the same by GitHub's clock, in whole seconds */

    /* Set for the act. */
    struct stored_thread stored;
    struct event event; /* the facts, the caller and a time no earlier than all that the thread has seen */

    /* For an answer: the offers so far of the work that the caller has in hand. A new one makes a new write.
     */
    int64_t offers;
    int64_t effect_id; /* the one to wait for; 0 if there is nothing to send */
    bool repeated;

    void (*next)(struct writing *writing);
    writing_act *act;
    bool wants_fresh, refused;
    struct error refusal;
};

struct writing *writing_new(struct tool_call *call, void *context);
/*
 * Finds the thread that the arguments name, in the store or else on GitHub; with fresh, on GitHub unless it
 * is a dry run. Goes on with next, on the loop's thread, or ends the call.
 */
void writing_find_thread(struct writing *writing, bool fresh, void (*next)(struct writing *writing));
/* Runs the act, and ends the call with what became of its effect. */
void writing_commit(struct writing *writing, writing_act *act);

/* A new effect's key; or NULL, with effect_id set, if the caller has written the same of late. */
const char *writing_claim(struct round *round, struct writing *writing, enum effect_kind kind,
                          const char *content);
void writing_add(struct round *round, struct writing *writing, struct effect effect);
/* Refuses a post whose block routing would refuse. */
bool writing_check(struct round *round, const struct writing *writing, const struct event *event,
                   struct error *refusal);
void writing_route(struct round *round, const struct writing *writing, const struct event *event);

/* Refuses a discussion that the caller did not create. */
bool writing_is_own(const struct writing *writing, struct error *refusal);
/* The opening post as GitHub gave it; empty if GitHub was not asked. */
const char *writing_present_body(const struct writing *writing);
/* Names the thread in the call's result. */
void writing_put_discussion(const struct writing *writing);
/* The labels and categories of the thread's repository. Only while there is a daemon_github. */
struct catalog *writing_catalog(const struct writing *writing);
