/* Handoffs, and what a decision needs to know of those in other threads. */
#pragma once

#include "routing/decision.h"
#include "store/db.h"

/* The oldest first. With a subject other than "", which is an id or a post, the others come without their
 * findings. */
bool handoffs_load(struct db *db, struct arena *arena, int64_t thread_key, const char *subject,
                   struct handoffs *handoffs, struct error *error);
/* before is NULL for a new one. */
void handoffs_save(struct db *db, const struct thread *thread, const struct handoff *handoff,
                   const struct handoff *before);

/* Where a handoff is. The thread's key is 0 if there is no such handoff. */
struct handoff_home {
    const char *id, *repository;
    int64_t thread_key, number;
};

NAMED_ARRAY(handoff_homes, struct handoff_home);

struct handoff_home handoffs_home(struct db *db, struct arena *arena, const char *id);
/* Those that wait for this one to end. */
struct handoff_homes handoffs_following(struct db *db, struct arena *arena, const char *leader);
/* The next two leave out what is set aside. The most urgent comes first. */
struct handoff_homes handoffs_queued(struct db *db, struct arena *arena, const char *agent,
                                     bool strangers_too, int64_t limit);
struct handoff_homes handoffs_due(struct db *db, struct arena *arena, int64_t until, int64_t limit);

struct handoff_schedule {
    int64_t next_deadline, next_timer; /* or 0 */
    bool has_queue;
};
struct handoff_schedule handoffs_schedule(struct db *db);
void handoffs_postpone_deadlines(struct db *db, int64_t by);

/* An agent that has unfinished handoffs in a repository. */
struct workload {
    const char *agent;
    int64_t repository_id;
};

NAMED_ARRAY(workloads, struct workload);

struct workloads handoffs_workloads(struct db *db, struct arena *arena);
struct handoff_homes handoffs_unfinished(struct db *db, struct arena *arena, const struct workload *workload);
/* Since when handoffs have waited for an agent that the policy has again; UNLIMITED if none has. */
int64_t handoffs_suspended_since(struct db *db, const struct policy *policy);
/* The agents that report progress on that chain, and whether one does on anything. */
struct texts handoffs_running_in(struct db *db, struct arena *arena, const char *chain,
                                 int64_t other_than_thread);
bool handoffs_is_running(struct db *db, const char *agent);
/* Whether one of its handoffs is unfinished, or waits for a person. */
bool handoffs_chain_goes_on(struct db *db, const char *chain);
bool handoffs_know_agent(struct db *db, const char *agent);
bool handoffs_is_offered_to(struct db *db, const char *id, const char *agent);

/* In the order of the policy's agents. */
struct load *handoffs_loads(struct db *db, struct arena *arena, const struct policy *policy);
void handoffs_count_offer(struct db *db, const struct agent *agent);
/* Adds the handoffs with this finding in the repository's other threads, but none that ended before then. */
void handoffs_add_precedents(struct db *db, struct arena *arena, struct facts *facts, int64_t repository_id,
                             int64_t thread_key, const char *fingerprint, int64_t since);

/* For an operator, who must see even a handoff whose record is damaged. */
struct handoff_view {
    struct handoff handoff; /* its id is NULL if there is none */
    int64_t thread_key;
    const char *damage; /* then only its id, state, agent, sender and times are known; or NULL */
};
struct handoff_view handoffs_view(struct db *db, struct arena *arena, const char *id);
/* Lists those that ended under what is now an agent's alias under its name. */
void handoffs_follow_aliases(struct db *db, const struct policy *policy);
