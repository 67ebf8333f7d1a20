#include "simulate/simulation.h"

#include <stdlib.h>

#include "engine/batch.h"
#include "engine/queue.h"
#include "store/handoffs.h"
#include "store/replicas.h"

static void close_store(void *db)
{
    db_close(db);
}

struct simulation *simulation_new(struct arena *arena, const struct policy *policy, const char *own_login)
{
    struct simulation *const simulation = ARENA_NEW(arena, struct simulation);
    struct db *const db = db_open("", DB_SCRATCH, &(struct error){0});
    /* It has no file until it outgrows its cache, so only memory can be lacking. */
    if (!db)
        abort();
    arena_defer(arena, close_store, db);
    db_begin(db);
    store_state(db, arena);
    simulation->config.policy = *policy;
    simulation->idle_actions_per_hour = policy->limits.idle_actions_per_hour;
    simulation->engine = (struct engine){db, .config = &simulation->config, .mode = ENGINE_SIMULATED,
                                         .own_login = own_login, .next_at = UNLIMITED};
    return simulation;
}

bool simulation_end(struct simulation *simulation, struct error *error)
{
    return db_health(simulation->engine.db) == DB_SOUND || db_commit(simulation->engine.db, error) ||
           FAIL(error, "the scratch store in TMPDIR failed: %s", error->message);
}

void simulation_hold_idle_rules(struct simulation *simulation, bool holds)
{
    simulation->config.policy.limits.idle_actions_per_hour = holds ? 0 : simulation->idle_actions_per_hour;
}

/* Each turn of the engine stands for one of the router's transactions. */
static struct engine begin_turn(struct simulation *simulation, struct arena *arena, int64_t time)
{
    simulation->engine.now = MAX(simulation->engine.now, time);
    db_set_time(simulation->engine.db, simulation->engine.now);
    struct engine engine = simulation->engine;
    engine.arena = arena;
    engine.next_at = UNLIMITED;
    return engine;
}

void simulation_advance(struct simulation *simulation, int64_t until)
{
    while (simulation->engine.next_at <= until && db_health(simulation->engine.db) == DB_SOUND) {
        SCOPED_ARENA(arena);
        struct engine engine = begin_turn(simulation, arena, simulation->engine.next_at);
        queue_decide_journal(&engine);
        queue_decide_due(&engine, false);
        simulation->engine.next_at = engine.next_at;
    }
    simulation->engine.now = MAX(simulation->engine.now, until);
}

static int64_t take(struct simulation *simulation, const struct event *event, int64_t time, const char *facts)
{
    SCOPED_ARENA(arena);
    struct engine engine = begin_turn(simulation, arena, time);
    struct entry entry = {*event, .source = SOURCE_WEBHOOK};
    engine.replayed_facts = facts;
    if (engine.live_db)
        engine.loads = handoffs_loads(engine.live_db, arena, &simulation->config.policy);
    batch_take(&engine, arena, &entry);
    return entry.thread_key;
}

int64_t simulation_feed(struct simulation *simulation, const struct event *event, int64_t time)
{
    simulation_advance(simulation, time);
    const int64_t key = take(simulation, event, time, NULL);
    simulation->engine.next_at = simulation->engine.now;
    simulation_advance(simulation, simulation->engine.now);
    return key;
}

void simulation_replay(struct simulation *simulation, const struct entry *entry)
{
    take(simulation, &entry->event, entry->decided_at, entry->id ? text_or(entry->facts, "{}") : NULL);
}

const char *simulation_notice(struct arena *arena, const struct simulation *simulation,
                              const struct step *step, const struct effect *notice)
{
    struct db *const db = simulation->engine.db;
    const struct thread_address thread = threads_address(db, arena, step->entry->thread_key);
    const struct notice_parts parts = threads_notice_parts(db, arena, &thread, notice);
    return notice_complete(arena, step->situation->policy, notice, &parts, false);
}
