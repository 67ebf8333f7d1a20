/* Work on the store, and the queues in which it travels between the event loop and the store's threads. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "config/live.h"
#include "engine/engine.h"

struct transaction;

/* On the loop's thread. failure is NULL if the transaction was committed. */
typedef void task_done(const struct error *failure, void *context);
typedef void task_step(struct transaction *tx, void *context);

struct task {
    /* On a store's thread, and again if the transaction has to be repeated. Each may be NULL. */
    task_step *run;
    task_step *finish; /* after all tasks have run, and the store has answered what they sent */
    task_done *done;   /* comes exactly once, and never from inside the call that asked */
    void *context;
    bool insists; /* while the store is unavailable it waits, rather than fails */

    struct task *next;
    struct error *failure;
};

/* Zeroed, it is empty. */
struct tasks {
    struct task *first, *last;
    size_t count;
};

/* What a task is given. */
struct transaction {
    struct db *db;
    struct arena *arena; /* freed when it ends */
    const struct config *config;
    int64_t now;
    const char *own_login; /* NULL while it is not known */

    /* Only a writing one has these. */
    struct engine *engine;
    struct scheduler *scheduler;
    bool holds_effects;          /* the store may be behind what has happened, so nothing is to leave yet */
    struct error *scrub_failure; /* set it to have db_scrub follow the commit */
    int64_t deliveries;          /* journaled in it */
    struct tasks afterwards;     /* called back on the loop when it has ended, well or not */
};

/* Appends a copy. */
void tasks_add(struct tasks *list, struct task task);
/* Moves the first of one list, or all of it, to the end of another. */
void tasks_move_one(struct tasks *to, struct tasks *from);
void tasks_move(struct tasks *to, struct tasks *from);
/* Calls back each task, and frees it. */
void tasks_finish(struct tasks *list);

struct task_queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct tasks tasks;
    size_t awaited; /* fewer tasks wake nobody */
    bool closed;
};

void task_queue_init(struct task_queue *queue);
/* False if the queue is closed. */
bool task_queue_add(struct task_queue *queue, struct task task);
/* Waits at most that long, which may be UNLIMITED, for any task. False once the queue is closed and empty. */
bool task_queue_take(struct task_queue *queue, struct tasks *taken, size_t most, int64_t wait);
/* For a queue with one taker: waits at most that many microseconds until it holds that many tasks. */
void task_queue_gather(struct task_queue *queue, size_t count, int64_t microseconds);
void task_queue_close(struct task_queue *queue);

/* How the loop reaches the store's threads, and what it may know of them. All of it is for any thread. */
struct workers {
    struct live_config *live;
    struct task_queue writes, reads, finished;
    const struct alarm *bell;
    void (*ring)(const struct alarm *bell); /* has the loop call workers_finish */
    atomic_bool stopping;
    atomic_bool storing; /* the last attempt to write succeeded */
    atomic_bool stalled; /* some of the writer's own work keeps failing, and could not be parked */
    _Atomic int64_t refused_deliveries; /* for a wrong setting, since the last good one */
    const char *_Atomic last_refusal;   /* what was wrong with the last of them */
};

/* In a writing transaction, which it may share with others. */
void workers_write(struct workers *workers, struct task task);
/* On one state of the store, beside the writer. */
void workers_read(struct workers *workers, struct task task);
/* Has the loop call them back, with the failure unless that is NULL. */
void workers_hand_back(struct workers *workers, struct tasks *tasks, const struct error *failure);
void workers_call_back(struct workers *workers, struct task task, const struct error *failure);
/* On the loop's thread. Says whether there was any. */
bool workers_finish(struct workers *workers);
