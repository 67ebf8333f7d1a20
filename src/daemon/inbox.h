/*
 * The notices that agents come to fetch. Taking one is a lease in the store, so that it returns unless it is
 * confirmed. A caller that finds none waits on the loop.
 */
#pragma once

#include "daemon/daemon.h"
#include "daemon/round.h"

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

/* These two belong to the loop's thread. */
void inbox_visit(struct daemon *daemon, const struct inbox_visit *visit);
/* Makes one of the agent's waiters look in the store. If that one finds a notice, the next looks too. */
void inbox_wake(struct daemon *daemon, const char *agent);

/* The agent's inbox may have something new to hand out once this round is committed. */
void inbox_announce(struct round *round, const char *agent);
/* Likewise for all whose notices may have stood behind one that has left this thread. */
void inbox_announce_thread(struct round *round, int64_t thread_id);
