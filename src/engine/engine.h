/* The engine during one writing transaction. It is given a store and the time, and opens no socket. */
#pragma once

#include "base/log.h"
#include "base/map.h"
#include "config/config.h"
#include "routing/decide.h"
#include "store/journal.h"

enum engine_mode {
    ENGINE_LIVE,
    ENGINE_DRY_RUN,   /* effects are logged and dropped */
    ENGINE_SIMULATED, /* effects count as sent at once, and nothing is logged or counted */
};

/* One decision, just after it was saved. All of it is gone when the observer returns. */
struct step {
    struct arena *arena;
    const struct entry *entry;
    const struct situation *situation;
    const struct decision *decision;
    const struct trace *trace; /* empty unless traced */
};

/* Lines and counts that stand only if the transaction is committed. */
struct decision_log {
    struct buffer lines, conversation;
    ARRAY(struct pending_count *) counts;
    struct map counts_by_name;
    ARRAY(int64_t) arrivals; /* when each delivery that was decided had been stored */
};

struct engine {
    struct db *db;
    struct arena *arena; /* freed when the transaction ends */
    const struct config *config;
    int64_t now;
    enum engine_mode mode;
    int64_t replica, started_at; /* of this router */
    const char *own_login;       /* NULL while it is not known */

    /* For a simulation. With replayed_facts, which is JSON, the store's other threads are not consulted. */
    void (*observe)(void *context, const struct step *step);
    void *context;
    bool traced;
    const char *replayed_facts;
    struct db
        *live_db; /* or NULL: a running router's store, which is read for repeats, load and strangers' use */

    /* What the transaction has come to. */
    int64_t next_at; /* when there is more to do */
    struct texts woken_lanes, woken_inboxes;
    struct decision_log log;
    bool has_renamed;   /* a repository has a new name, so it may be served otherwise */
    struct load *loads; /* NULL until they are needed */
};

/* Adds a line to those that are logged if the transaction is committed. */
void engine_log(struct engine *engine, enum log_level level, const char *event, struct values fields);
/* Asks for another transaction, no later than that. */
void engine_wake_at(struct engine *engine, int64_t time);
/* The lane, or the agent's inbox, may have something new to hand out once the transaction is committed. */
void engine_wake_lane(struct engine *engine, const char *lane);
void engine_wake_inbox(struct engine *engine, const char *agent);
