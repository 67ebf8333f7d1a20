#include "simulate/backtest.h"

#include <pthread.h>

#include "store/replicas.h"

enum {
    EVENTS_PER_READ = 256
};

/* What the store has of one thread. */
struct source_thread {
    const char *name;
    /* In both simulations, which meet the threads in the same order; 0 if nothing was replayed. */
    int64_t key;
    int64_t last_event; /* 0 if it had none in the period */
    bool partial;
};

struct job {
    struct arena *arena;
    const struct backtest_request *request;
    struct backtest *result;
    struct db *db;
    struct contender contenders[SIDE_COUNT];
    struct map threads_by_key;
    ARRAY(struct source_thread *) threads;
    struct entries batch;
    int64_t until;
};

static struct source_thread *thread_of(struct job *job, const struct entry *entry)
{
    SCOPED_ARENA(scratch);
    struct source_thread *const thread =
        map_obtain(job->arena, &job->threads_by_key, text_number(scratch, entry->thread_key), sizeof *thread);
    if (!thread->name)
        *ARRAY_ADD(job->arena, &job->threads) = thread;
    return thread;
}

/* Counts it, and says whether it is to be replayed. A simulation makes the router's own events for itself. */
static bool admit(struct job *job, struct arena *arena, struct entry *entry)
{
    struct backtest_counts *const counts = &job->result->counts;
    struct source_thread *const thread = thread_of(job, entry);
    const bool counted = entry->received_at >= job->request->since;
    job->until = MAX(job->until, entry->received_at);
    thread->last_event = counted ? entry->id : thread->last_event;
    if (!text_equal(thread->name, entry->thread))
        thread->name = text_copy(job->arena, entry->thread);
    if (!entry->id || text_equal(entry->source, SOURCE_ROUTER))
        return false;
    const bool pruned = entry->pruned || !journal_load_text(job->db, arena, entry);
    const bool usable = !pruned && !entry->damage && !text_equal(entry->outcome, OUTCOME_PARKED);
    *(pruned ? &counts->pruned : usable ? &counts->events : &counts->skipped) += counted;
    counts->earlier += usable && !counted;
    thread->partial |= !usable;
    return usable;
}

/* Intake drops a kind that is not served. Its thread still gets a key, so that both sides' keys agree. */
static int64_t feed(const struct job *job, enum side side, const struct entry *entry)
{
    struct simulation *const simulation = job->contenders[side].simulation;
    const struct thread_kind *const kind = entry->event.type->thread;
    if (kind && !policy_serves_kind(job->request->policies[side], kind))
        return threads_add(simulation->engine.db, &entry->event);
    return simulation_feed(simulation, &entry->event, entry->received_at);
}

static void *feed_new_side(void *context)
{
    const struct job *const job = context;
    ARRAY_EACH (entry, &job->batch)
        feed(job, SIDE_NEW, entry);
    return NULL;
}

/* Ends the transaction in which the entries were read, so that a running router's log is never held back. */
static bool replay(struct job *job, struct arena *arena, const struct entries *entries, struct error *error)
{
    job->batch = (struct entries){0};
    ARRAY_EACH (each, entries) {
        struct entry entry = *each;
        if (admit(job, arena, &entry))
            *ARRAY_ADD(arena, &job->batch) = entry;
    }
    if (!db_commit(job->db, error))
        return false;
    pthread_t other;
    if (pthread_create(&other, NULL, feed_new_side, job) != 0)
        return FAIL(error, "cannot start a thread");
    ARRAY_EACH (entry, &job->batch) {
        const int64_t key = feed(job, SIDE_CURRENT, entry);
        thread_of(job, entry)->key = key ? key : thread_of(job, entry)->key;
    }
    pthread_join(other, NULL);
    return true;
}

static bool replay_all(struct job *job, struct error *error)
{
    db_begin(job->db);
    const char *const own_login = store_state(job->db, job->arena).own_login;
    const int64_t last_turn = journal_extent(job->db).last_turn;
    const struct entries undecided = journal_undecided(job->db, job->arena, UNLIMITED);
    for (enum side side = SIDE_CURRENT; side < SIDE_COUNT; side++)
        contender_start(&job->contenders[side], job->request->policies[side], own_login);
    bool sound = db_commit(job->db, error);
    for (int64_t turn = 0; sound && turn < last_turn;) {
        SCOPED_ARENA(arena);
        if (job->request->progress)
            job->request->progress(100 * turn / last_turn);
        db_begin(job->db);
        struct entries entries = journal_decided(job->db, arena, turn, EVENTS_PER_READ);
        while (entries.count && entries.items[entries.count - 1].turn > last_turn)
            entries.count--;
        turn = entries.count ? entries.items[entries.count - 1].turn : last_turn;
        sound = replay(job, arena, &entries, error);
    }
    for (size_t at = 0; sound && at < undecided.count; at += EVENTS_PER_READ) {
        SCOPED_ARENA(arena);
        db_begin(job->db);
        sound = replay(
            job, arena,
            &(struct entries){undecided.items + at, MIN(undecided.count - at, (size_t)EVENTS_PER_READ), 0},
            error);
    }
    for (enum side side = SIDE_CURRENT; sound && side < SIDE_COUNT; side++) {
        simulation_advance(job->contenders[side].simulation, job->until);
        sound = simulation_end(job->contenders[side].simulation, error);
    }
    return sound;
}

static void compare_thread(struct job *job, const struct source_thread *thread)
{
    static const bool has_total[CONSEQUENCE_KIND_COUNT] = {
        [CONSEQUENCE_RULE] = true,       [CONSEQUENCE_SHADOW_RULE] = true, [CONSEQUENCE_HANDOFF] = true,
        [CONSEQUENCE_ESCALATION] = true, [CONSEQUENCE_UNROUTED] = true,    [CONSEQUENCE_REFUSAL] = true};
    SCOPED_ARENA(scratch);
    struct backtest *const result = job->result;
    const bool has_room = result->changed.count < job->request->most_listed;
    struct changed_thread changed = {.name = thread->name};
    struct consequences both = {0};
    for (enum side side = SIDE_CURRENT; side < SIDE_COUNT; side++)
        ARRAY_EACH (consequence, contender_thread(&job->contenders[side], thread->key))
            consequences_add(scratch, &both, *consequence);
    bool differs = false;
    ARRAY_EACH (consequence, &both) {
        if (has_total[(*consequence)->kind])
            consequences_add(job->arena, &result->totals, *consequence);
        differs |= consequence_differs(*consequence);
        if (has_room && consequence_differs(*consequence))
            consequences_add(job->arena, &changed.consequences, *consequence);
    }
    consequences_sort(&changed.consequences);
    if (changed.consequences.count)
        *ARRAY_ADD(job->arena, &result->changed) = changed;
    const bool counts = thread->last_event || both.count;
    result->counts.threads += counts;
    result->counts.partial_threads += counts && thread->partial;
    result->counts.changed_threads += differs;
}

static int newest_first(const void *left, const void *right)
{
    return COMPARE((*(struct source_thread *const *)right)->last_event,
                   (*(struct source_thread *const *)left)->last_event);
}

bool backtest_run(struct arena *arena, const struct backtest_request *request, struct backtest *result,
                  struct error *error)
{
    SCOPED_ARENA(current);
    SCOPED_ARENA(proposed);
    struct job job = {arena, request, result, db_open(request->store, DB_READER, error),
                      .contenders = {{current, SIDE_CURRENT, .since = request->since},
                                     {proposed, SIDE_NEW, .since = request->since}}};
    *result = (struct backtest){0};
    const bool replayed =
        job.db && replay_all(&job, error) &&
        backlog_read(arena, job.db, request->policies[SIDE_NEW], request->now, &result->backlog, error);
    db_close(job.db);
    ARRAY_SORT(&job.threads, newest_first);
    ARRAY_EACH (thread, &job.threads)
        if ((*thread)->key)
            compare_thread(&job, *thread);
    consequences_sort(&result->totals);
    return replayed;
}
