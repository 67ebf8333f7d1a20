#include "daemon/db_writer.h"

#include "base/clock.h"
#include "base/digest.h"
#include "engine/decision_log.h"
#include "engine/queue.h"
#include "outbox/send.h"
#include "store/handoffs.h"
#include "store/replicas.h"
#include "store/retention.h"
#include "store/search_index.h"

enum {
    TASKS_PER_TRANSACTION = 1024,
    /* GitHub waits only ten seconds for its answer, so in a burst deliveries come before decisions. */
    BURST_DELIVERIES = 8,
    BURST_PAUSE = 4, /* milliseconds without so many in a transaction, which end the burst */
    BURST_MICROSECONDS = 500,
    BURST_BATCHES = 8,
    ANSWERS_MICROSECONDS = 4000, /* how long the answers to so many may wait for each other */
    PRUNING_PAUSE = 20, /* milliseconds between batches, in which the writer is free for deliveries */
    FAULT_PAUSE = 20,
    RENEWALS_PER_LEASE = 3,
};
/* How far decisions may fall behind in a burst. */
#define BURST_LAG (10 * SECOND)
#define RENEW_WHEN_BUSY (SECOND / 4)
#define PRUNE_EVERY MINUTE
/* Wake at least this often: nothing signals when another replica has left work, or the store recovers. */
#define LONGEST_WAIT SECOND

/* The writer's own work, beside the tasks. */
enum stage {
    STAGE_JOURNAL = 1 << 0,
    STAGE_DUE = 1 << 1,
    STAGE_PRUNE = 1 << 2,
    STAGE_SEND = 1 << 3,
    STAGES_ALL = STAGE_JOURNAL | STAGE_DUE | STAGE_PRUNE | STAGE_SEND,
    STAGE_BLAME_JOURNAL = 1 << 4,
    STAGE_BLAME_DUE = 1 << 5,
};

/* What the writer knows of the store. It changes only with a commit. */
struct memory {
    int64_t renewed_at;    /* the lease; 0 before the first transaction */
    int64_t config_serial; /* of the last config that the stored work was checked against */
    int64_t burst_until;
    bool in_burst;
    bool holds_effects;
};

struct db_writer {
    struct db_writer_parts parts;
    struct db *db;
    pthread_t thread;
    bool started, closing;
    int64_t replica;
    struct memory memory;
    struct tasks held; /* until the store is back */
    int64_t wait;      /* until the next transaction */
    size_t batches;    /* that the last one claimed */
    int64_t prune_at;  /* outlasts a failure, so that pruning cannot spoil every transaction */
    struct error failure;
};

/* Shows in the store that this router runs, and puts deadlines off by the time in which none did. */
static void renew_lease(const struct db_writer *writer, struct engine *engine, struct memory *memory,
                        int64_t alive_at, bool has_tasks)
{
    const int64_t lease = engine->config->store.lease, since = engine->now - memory->renewed_at;
    const bool starts = !memory->renewed_at;
    if (engine->now - alive_at > (starts ? 0 : lease))
        handoffs_postpone_deadlines(engine->db, engine->now - alive_at);
    if (alive_at - engine->now > SECOND) {
        engine_log(engine, LOG_LEVEL_WARNING, "clock_set_back",
                   VALUES("by", duration_format(engine->arena, alive_at - engine->now)));
        store_set_back(engine->db, alive_at - engine->now);
    }
    if (starts)
        queue_blame_crash(engine);
    /* Only a real write shows that a failed store is back. */
    if (writer->closing || !writer->parts.workers->storing || since < 0 || engine->now - alive_at > lease ||
        since >= (has_tasks ? RENEW_WHEN_BUSY : lease / RENEWALS_PER_LEASE)) {
        /* Whoever opens a SQLite file is alone with it. */
        replicas_renew(engine->db, engine->replica,
                       starts && !db_is_shared(engine->db) ? UNLIMITED : engine->now - lease);
        memory->renewed_at = engine->now;
    }
    engine_wake_at(engine, memory->renewed_at + lease / RENEWALS_PER_LEASE);
}

static void decide_journal(const struct transaction *tx, struct memory *memory)
{
    if (memory->config_serial != tx->config->serial)
        queue_follow_config(tx->engine);
    memory->config_serial = tx->config->serial;
    if (tx->deliveries >= BURST_DELIVERIES)
        memory->burst_until = tx->now + BURST_PAUSE;
    memory->in_burst = tx->now < memory->burst_until && memory->burst_until <= tx->now + BURST_PAUSE &&
                       tx->now - journal_extent(tx->db).undecided_since < BURST_LAG;
    if (memory->in_burst)
        engine_wake_at(tx->engine, memory->burst_until);
    else
        queue_decide_journal(tx->engine);
}

static void prune(struct db_writer *writer, struct engine *engine)
{
    const int64_t retention = engine->config->store.retention;
    const int64_t interval = MIN(PRUNE_EVERY, MAX(retention, SECOND / 4));
    /* A time further off than that comes from a clock that was set back, or from another configuration. */
    if (writer->prune_at <= engine->now || writer->prune_at > engine->now + interval) {
        /* Pruning outdates the index, so that waits. */
        const bool more =
            retention_prune(engine->db, retention, engine->config->policy.limits.repeat_after) ||
            search_index_update(engine->db);
        db_wait(engine->db);
        writer->prune_at =
            engine->now + (more && db_health(engine->db) == DB_SOUND ? PRUNING_PAUSE : interval);
    }
    engine_wake_at(engine, writer->prune_at);
}

static void run_tasks(struct transaction *tx, const struct tasks *tasks)
{
    for (const struct task *task = tasks->first; task; task = task->next)
        if (task->run)
            task->run(tx, task->context);
    bool has_waited = false;
    for (const struct task *task = tasks->first; task; task = task->next)
        if (task->finish) {
            if (!has_waited)
                db_wait(tx->db);
            has_waited = true;
            task->finish(tx, task->context);
        }
}

static void run_stages(struct db_writer *writer, struct transaction *tx, struct memory *memory,
                       unsigned stages)
{
    struct sweeper *const sweeper = writer->parts.sweeper;
    if (stages & STAGE_JOURNAL)
        decide_journal(tx, memory);
    if (stages & STAGE_DUE)
        queue_decide_due(tx->engine, sweep_holds_deadlines(sweeper, tx->db));
    if (stages & STAGE_BLAME_JOURNAL)
        queue_blame_journal(tx->engine);
    if (stages & STAGE_BLAME_DUE)
        queue_blame_due(tx->engine, sweep_holds_deadlines(sweeper, tx->db));
    if (stages & STAGE_PRUNE && !memory->in_burst)
        prune(writer, tx->engine);
    /* The events that the hold was for may have just been decided. */
    const bool holds = tx->holds_effects && sweep_holds_effects(sweeper, tx->db);
    if (memory->holds_effects && !holds)
        engine_wake_inbox(tx->engine, "");
    memory->holds_effects = holds;
    scheduler_run(tx->scheduler, stages & STAGE_SEND && !holds);
}

/* One transaction. It hands the tasks back if it is committed, and else keeps them. */
static bool transact(struct db_writer *writer, struct tasks *tasks, unsigned stages)
{
    SCOPED_ARENA(arena);
    const struct db_writer_parts *const parts = &writer->parts;
    struct workers *const workers = parts->workers;
    struct db *const db = writer->db;
    const struct config *const config = live_config_hold(arena, parts->workers->live);
    const int64_t now = db_begin(db);
    const struct store_state state = store_state(db, arena);
    struct engine engine = {db,
                            arena,
                            config,
                            now,
                            parts->mode,
                            writer->replica,
                            parts->started_at,
                            state.own_login,
                            .next_at = UNLIMITED,
                            .log = {.lines.arena = arena, .conversation.arena = arena}};
    struct scheduler scheduler = {.engine = &engine};
    struct transaction tx = {db, arena, config, now, state.own_login, &engine, .scheduler = &scheduler};
    struct memory memory = writer->memory;

    renew_lease(writer, &engine, &memory, state.alive_at, tasks->count > 0);
    memory.holds_effects |= tx.holds_effects = sweep_holds_effects(parts->sweeper, db);
    run_tasks(&tx, tasks);
    run_stages(writer, &tx, &memory, workers->stopping ? 0 : stages);
    if (writer->closing)
        replicas_leave(db, writer->replica);
    decision_log_save(&engine);
    send_after_commit(&tx, parts->sender);
    if (engine.woken_inboxes.count)
        tasks_add(&tx.afterwards, inbox_waking(parts->inboxes, &engine.woken_inboxes));
    if (!workers->storing)
        tasks_add(&tx.afterwards, (struct task){.done = sweep_follow_outage, .context = parts->sweeper});
    writer->wait = MIN(engine.next_at - now, LONGEST_WAIT);
    writer->batches = scheduler.claimed.count;

    const bool committed = db_commit(db, &writer->failure);
    if (committed) {
        writer->memory = memory;
        decision_log_flush(&engine);
        if (!atomic_exchange(&workers->storing, true))
            log_write(LOG_LEVEL_INFO, "store_back", NO_VALUES);
        tasks_move(tasks, &tx.afterwards);
    } else if (db_is_shared(db) && db_health(db) == DB_UNAVAILABLE) {
        /* A commit whose answer was lost may have claimed effects. Under a new id, those claims run out. */
        writer->replica = digest_number(digest_random());
        writer->memory.renewed_at = MIN(writer->memory.renewed_at, 1);
    }
    if (committed && tx.scrub_failure && !db_scrub(db, tx.scrub_failure))
        LOG(ERROR, "scrub_failed", "cause", tx.scrub_failure->message);
    workers_hand_back(workers, committed ? tasks : &tx.afterwards, committed ? NULL : &writer->failure);
    return committed;
}

/* After the last failure, the tasks are answered or held. */
static void give_up(struct db_writer *writer, struct tasks *tasks)
{
    struct workers *const workers = writer->parts.workers;
    const bool unavailable = db_health(writer->db) == DB_UNAVAILABLE;
    if (!unavailable || atomic_exchange(&workers->storing, false))
        LOG(ERROR, "store_failed", "cause", writer->failure.message);
    struct tasks failed = {0};
    while (tasks->first)
        tasks_move_one(unavailable && tasks->first->insists && !writer->closing ? &writer->held : &failed,
                       tasks);
    workers_hand_back(workers, &failed, &writer->failure);
}

/* Whatever spoiled a transaction, it is to cost no task that is sound. */
static void save_tasks(struct db_writer *writer, struct tasks *tasks)
{
    if (transact(writer, tasks, 0))
        return;
    if (db_health(writer->db) == DB_UNAVAILABLE || !tasks->first)
        give_up(writer, tasks);
    while (tasks->first) {
        struct tasks one = {0};
        tasks_move_one(&one, tasks);
        if (!transact(writer, &one, 0))
            give_up(writer, &one);
    }
}

/* Runs each stage alone, so that a faulty one stops no other. False if one failed, with none to blame. */
static bool save_stages(struct db_writer *writer)
{
    static const unsigned stages[][2] = {
        {STAGE_JOURNAL, STAGE_BLAME_JOURNAL}, {STAGE_DUE, STAGE_BLAME_DUE}, {STAGE_SEND, 0}};
    bool went_on = true;
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        went_on &= transact(writer, &(struct tasks){0}, stages[i][0]) ||
                   (stages[i][1] && transact(writer, &(struct tasks){0}, stages[i][1]));
    return went_on;
}

static void work(struct db_writer *writer, struct tasks *tasks)
{
    struct workers *const workers = writer->parts.workers;
    if (transact(writer, tasks, STAGES_ALL)) {
        workers->stalled = false;
        return;
    }
    const bool faulty = db_health(writer->db) == DB_FAULTY;
    if (workers->storing)
        LOG(ERROR, "round_failed", "cause", writer->failure.message);
    /* A transaction with nothing to write would succeed, and pass a full disk off as sound. */
    if (faulty || tasks->first)
        save_tasks(writer, tasks);
    else
        give_up(writer, tasks);
    workers->stalled = faulty && !save_stages(writer);
    writer->wait = faulty && !workers->stalled ? FAULT_PAUSE : LONGEST_WAIT;
}

static void *serve(void *argument)
{
    struct db_writer *const writer = argument;
    struct task_queue *const queue = &writer->parts.workers->writes;
    while (!writer->closing) {
        struct tasks tasks = {0};
        tasks_move(&tasks, &writer->held);
        writer->closing = !task_queue_take(queue, &tasks, TASKS_PER_TRANSACTION, writer->wait);
        const int64_t began = clock_steady_microseconds();
        work(writer, &tasks);
        /* On a quick disk, a burst would otherwise spend the processor on many small commits. */
        if (writer->memory.in_burst)
            task_queue_gather(queue, TASKS_PER_TRANSACTION,
                              BURST_MICROSECONDS - (clock_steady_microseconds() - began));
        else if (writer->batches >= BURST_BATCHES && writer->wait > 0)
            task_queue_gather(queue, writer->batches, ANSWERS_MICROSECONDS);
    }
    return NULL;
}

struct db_writer *db_writer_open(struct arena *arena, const char *place, struct error *error)
{
    struct db_writer *const writer = ARENA_NEW(arena, struct db_writer);
    writer->replica = digest_number(digest_random());
    return (writer->db = db_open(place, DB_WRITER, error)) ? writer : NULL;
}

bool db_writer_start(struct db_writer *writer, const struct db_writer_parts *parts, struct error *error)
{
    writer->parts = *parts;
    writer->started = pthread_create(&writer->thread, NULL, serve, writer) == 0;
    return writer->started || FAIL(error, "cannot start a thread");
}

void db_writer_stop(struct db_writer *writer, struct workers *workers)
{
    task_queue_close(&workers->writes);
    if (writer && writer->started)
        pthread_join(writer->thread, NULL);
    workers_hand_back(workers, &workers->writes.tasks, &(struct error){"the router did not start"});
    db_close(writer ? writer->db : NULL);
}
