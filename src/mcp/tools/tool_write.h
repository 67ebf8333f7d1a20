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

#define QUEUED_ADVICE "A status of \"queued\" means that the router will send it later: do not send it again."

struct tool_write;

/* In the transaction. It refuses only before it has changed anything. */
typedef bool tool_write_act(struct transaction *tx, struct tool_write *job, struct error *refusal);

struct tool_write {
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

    void (*next)(struct tool_write *job);
    tool_write_act *act;
    bool wants_fresh;
};

struct tool_write *tool_write_new(struct tool_call *call, void *context);
/*
 * Finds the thread that the arguments name, in the store or else on GitHub; with fresh, on GitHub unless it
 * is a dry run. Goes on with next, on the loop's thread, or ends the call.
 */
void tool_write_find_thread(struct tool_write *job, bool fresh, void (*next)(struct tool_write *job));
/* Runs the act, and ends the call with what became of its effect. */
void tool_write_commit(struct tool_write *job, tool_write_act *act);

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
/* The opening post as GitHub gave it; empty if GitHub was not asked. */
const char *tool_write_present_body(const struct tool_write *job);
/* Names the thread in the call's result. */
void tool_write_put_discussion(const struct tool_write *job);
/* The labels and categories of the thread's repository. Only while there is a GitHub to ask. */
struct catalog *tool_write_catalog(const struct tool_write *job);
