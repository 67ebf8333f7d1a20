#include "daemon/writer.h"

#include "base/clock.h"
#include "daemon/decider.h"
#include "daemon/lanes.h"
#include "daemon/presence.h"
#include "daemon/pruning.h"
#include "daemon/recovery.h"
#include "daemon/schedule.h"
#include "daemon/state.h"

enum {
    TASKS_PER_ROUND = 1024,
    BURST_ROUND_MICROSECONDS = 500,
    BURST_PARCELS = 8,
    ANSWERS_MICROSECONDS = 4000, /* how long the answers to so many may wait for each other */
};
/* The longest pause between rounds: room in hourly limits, and a store that is back, announce nothing. */
#define TICK SECOND

/* What the writer knows of the store. It changes only with a commit. */
struct memory {
    struct presence presence;
    struct decider decider;
};

struct writer {
    struct daemon *daemon;
    struct db *db;
    struct queue queue;
    pthread_t thread;
    bool started, closing;
    struct memory memory;
    struct tasks held; /* until the store is back */
    int64_t wait;      /* until the next round */
    size_t parcels;    /* that the last round claimed */
    int64_t blamed;    /* the event that was being decided when the last round failed */
    int64_t prune_at;  /* outlasts a failed round, so that pruning cannot spoil every one */
    struct error failure;
};

enum scope {
    TASKS_ONLY,
    ALL_WORK,
};

static bool play(struct writer *writer, struct tasks *tasks, enum scope scope)
{
    struct daemon *const daemon = writer->daemon;
    struct memory memory = writer->memory;
    struct round round = round_begin(daemon, writer->db);
    const bool works = scope == ALL_WORK && !daemon->stopping;
    /* Only a real write shows that a failed store is back. */
    presence_keep(&round, &memory.presence, writer->closing || !daemon->storing, tasks->count > 0);
    for (const struct task *task = tasks->first; task; task = task->next)
        if (task->run)
            task->run(&round, task->context);
    if (works) {
        schedule_follow_config(&round, &memory.presence);
        decider_work(&round, &memory.decider);
        schedule_take_due(&round);
        if (!memory.decider.yields)
            pruning_work(&round, &writer->prune_at);
    }
    lanes_serve(&round, works);
    if (!daemon->storing)
        round_then(&round, recovery_follow_outage, daemon);
    if (writer->closing)
        presence_end(&round);

    writer->wait = MIN(round.next_at - round.now, TICK);
    writer->parcels = round.parcels;
    writer->blamed = round.deciding;
    if (!round_end(&round, tasks, &writer->failure)) {
        /* A commit whose answer was lost may have claimed effects that now nobody sends. */
        if (db_is_shared(writer->db) && db_health(writer->db) == DB_UNAVAILABLE)
            presence_disown(&writer->memory.presence);
        return false;
    }
    writer->memory = memory;
    if (!atomic_exchange(&daemon->storing, true))
        LOG(INFO, "store_back", NULL);
    return true;
}

/* After the last failure, the tasks are answered or held. */
static void give_up(struct writer *writer, struct tasks *tasks)
{
    const bool unavailable = db_health(writer->db) == DB_UNAVAILABLE;
    if (!unavailable || atomic_exchange(&writer->daemon->storing, false))
        LOG(ERROR, "store_failed", "cause", writer->failure.message);
    struct tasks failed = {0};
    while (tasks->first)
        tasks_move_one(unavailable && tasks->first->insists && !writer->closing ? &writer->held : &failed,
                       tasks);
    tasks_fail(&failed, &writer->failure);
    daemon_hand_back(writer->daemon, &failed);
}

/* Whatever spoiled a round, it is to cost no task that is sound. */
static void save_tasks(struct writer *writer, struct tasks *tasks)
{
    if (play(writer, tasks, TASKS_ONLY))
        return;
    if (db_health(writer->db) == DB_UNAVAILABLE || !tasks->first)
        give_up(writer, tasks);
    while (tasks->first) {
        struct tasks one = {0};
        tasks_move_one(&one, tasks);
        if (!play(writer, &one, TASKS_ONLY))
            give_up(writer, &one);
    }
}

static void count_attempt(struct round *round, void *context)
{
    db_change(round->db, "count_attempt", VALUES(*(const int64_t *)context, 0));
}

static void work(struct writer *writer, struct tasks *tasks)
{
    if (play(writer, tasks, ALL_WORK))
        return;
    const bool faulty = db_health(writer->db) == DB_FAULTY;
    int64_t blamed = faulty ? writer->blamed : 0;
    if (writer->daemon->storing)
        LOG(ERROR, "round_failed", "cause", writer->failure.message);
    /* A round with nothing to write would succeed, and pass a full disk off as sound. */
    if (faulty || tasks->first)
        save_tasks(writer, tasks);
    else
        give_up(writer, tasks);
    if (blamed) {
        tasks_add(tasks, (struct task){.run = count_attempt, .context = &blamed});
        if (!play(writer, tasks, TASKS_ONLY))
            give_up(writer, tasks);
    }
    writer->wait = blamed && writer->daemon->storing ? 0 : TICK;
}

/* On a quick disk, a burst would otherwise spend the processor on many small commits. */
static void gather(struct writer *writer, int64_t round_took)
{
    if (writer->memory.decider.yields)
        queue_gather(&writer->queue, TASKS_PER_ROUND, BURST_ROUND_MICROSECONDS - round_took);
    else if (writer->parcels >= BURST_PARCELS && writer->wait > 0)
        queue_gather(&writer->queue, writer->parcels, ANSWERS_MICROSECONDS);
}

static void *serve(void *argument)
{
    struct writer *const writer = argument;
    while (!writer->closing) {
        struct tasks tasks = {0};
        tasks_move(&tasks, &writer->held);
        writer->closing = !queue_take(&writer->queue, &tasks, TASKS_PER_ROUND, writer->wait);
        const int64_t began = clock_steady_microseconds();
        work(writer, &tasks);
        gather(writer, clock_steady_microseconds() - began);
    }
    return NULL;
}

struct writer *writer_new(struct daemon *daemon, const char *place, struct error *error)
{
    struct writer *const writer = ARENA_NEW(daemon->arena, struct writer);
    writer->daemon = daemon;
    writer->memory.presence = presence_new();
    queue_init(&writer->queue);
    return (writer->db = db_open(place, DB_WRITER, error)) ? writer : NULL;
}

bool writer_start(struct writer *writer, struct error *error)
{
    writer->started = pthread_create(&writer->thread, NULL, serve, writer) == 0;
    return writer->started || FAIL(error, "cannot start a thread");
}

void writer_add(struct writer *writer, struct tasks *tasks)
{
    queue_put(&writer->queue, tasks);
}

void writer_stop(struct writer *writer)
{
    if (!writer)
        return;
    queue_close(&writer->queue);
    if (writer->started)
        pthread_join(writer->thread, NULL);
    tasks_fail(&writer->queue.tasks, &(struct error){"the router did not start"});
    daemon_hand_back(writer->daemon, &writer->queue.tasks);
    db_close(writer->db);
}
