/* A piece of work on the store, and the queues in which it travels between threads. */
#pragma once

#include <pthread.h>

#include "base/error.h"

struct round;

/* On the loop's thread. failure is NULL if the transaction was committed. */
typedef void task_done(const struct error *failure, void *context);

struct task {
    /* On a store's thread. It runs again if its transaction has to be repeated. May be NULL. */
    void (*run)(struct round *round, void *context);
    task_done *done; /* comes exactly once, and never from inside the call that asked; may be NULL */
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

/* Appends a copy. */
void tasks_add(struct tasks *list, struct task task);
/* Moves the first of one list, or all of it, to the end of another. */
void tasks_move_one(struct tasks *to, struct tasks *from);
void tasks_move(struct tasks *to, struct tasks *from);
void tasks_fail(const struct tasks *list, const struct error *failure);
/* Calls back each task, and frees it. */
void tasks_finish(struct tasks *list);

struct queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct tasks tasks;
    size_t awaited; /* fewer tasks wake nobody */
    bool closed;
};

void queue_init(struct queue *queue);
/* Says whether the queue was empty. */
bool queue_put(struct queue *queue, struct tasks *tasks);
/* Waits at most that long, which may be UNLIMITED, for any task. False once the queue is closed and empty. */
bool queue_take(struct queue *queue, struct tasks *taken, size_t most, int64_t wait);
/* For a queue with one taker: waits at most that many microseconds until it holds that many tasks. */
void queue_gather(struct queue *queue, size_t count, int64_t microseconds);
void queue_close(struct queue *queue);
