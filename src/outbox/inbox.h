/*
 * The notices that agents come to fetch. Taking one is a lease in the store, so that it returns unless it is
 * confirmed. A caller that finds none waits on the loop.
 */
#pragma once

#include "engine/tasks.h"
#include "net/alarm.h"
#include "net/server.h"

struct inbox_answer {
    const char *failure;  /* or NULL */
    const char *notice;   /* as JSON; NULL if there is none */
    bool unknown_receipt; /* `received` names nothing that this agent was handed */
};

struct inbox_visit {
    struct arena *arena; /* it and the agent must last until the answer */
    const struct agent *agent;
    const struct request *request; /* once its client has hung up, it is handed nothing */
    const char *received;          /* the id of a notice to confirm first; or NULL */
    bool takes;
    int64_t wait;
    /* Comes exactly once, and never from inside inbox_visit. It may free the arena. */
    void (*answer)(const struct inbox_answer *answer, void *context);
    void *context;
};

/* All of this belongs to the loop's thread. */
struct inboxes {
    struct arena *arena;
    struct event_base *loop;
    struct workers *workers;
    ARRAY(struct inbox *) each;   /* of the agents that have asked */
    size_t waiting, most_waiting; /* calls, of all agents */
};

void inbox_visit(struct inboxes *inboxes, const struct inbox_visit *visit);
/* Ends the waits that a stop, or a reload that took a token away, has made has_no_receiver. */
void inbox_dismiss_leavers(const struct inboxes *inboxes);

/*
 * For any thread: a task whose callback makes one waiter of each of those agents look in the store. If it
 * finds a notice, the next looks too. "" stands for all agents.
 */
struct task inbox_waking(struct inboxes *inboxes, const struct texts *agents);
