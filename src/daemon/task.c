#include "daemon/task.h"

#include <stdlib.h>
#include <time.h>

#include "base/clock.h"

void tasks_add(struct tasks *list, struct task task)
{
    struct task *const copy = memory_checked(malloc(sizeof *copy));
    *copy = task;
    tasks_move(list, &(struct tasks){copy, copy, 1});
}

void tasks_move(struct tasks *to, struct tasks *from)
{
    if (!from->first)
        return;
    *(to->first ? &to->last->next : &to->first) = from->first;
    to->last = from->last;
    to->count += from->count;
    *from = (struct tasks){0};
}

void tasks_move_one(struct tasks *to, struct tasks *from)
{
    struct task *const task = from->first;
    from->first = task->next;
    from->count--;
    task->next = NULL;
    tasks_move(to, &(struct tasks){task, task, 1});
}

void tasks_fail(const struct tasks *list, const struct error *failure)
{
    for (struct task *task = list->first; task; task = task->next) {
        task->failure = memory_checked(malloc(sizeof *failure));
        *task->failure = *failure;
    }
}

void tasks_finish(struct tasks *list)
{
    for (struct task *task = list->first, *next; task; task = next) {
        next = task->next;
        if (task->done)
            task->done(task->failure, task->context);
        free(task->failure);
        free(task);
    }
    *list = (struct tasks){0};
}

void queue_init(struct queue *queue)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&queue->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&queue->lock, NULL);
}

bool queue_put(struct queue *queue, struct tasks *tasks)
{
    pthread_mutex_lock(&queue->lock);
    const bool was_empty = !queue->tasks.count;
    tasks_move(&queue->tasks, tasks);
    const bool is_enough = queue->tasks.count >= queue->awaited;
    pthread_mutex_unlock(&queue->lock);
    if (is_enough)
        pthread_cond_signal(&queue->changed);
    return was_empty;
}

/* With the lock held. */
static void await(struct queue *queue, size_t count, int64_t microseconds)
{
    if (microseconds <= 0)
        return;
    const int64_t end = clock_steady_microseconds() + microseconds;
    const struct timespec until = {end / 1000000, end % 1000000 * 1000};
    while (queue->tasks.count < count && !queue->closed &&
           pthread_cond_timedwait(&queue->changed, &queue->lock, &until) == 0)
        continue;
}

void queue_gather(struct queue *queue, size_t count, int64_t microseconds)
{
    pthread_mutex_lock(&queue->lock);
    queue->awaited = count;
    await(queue, count, microseconds);
    queue->awaited = 0;
    pthread_mutex_unlock(&queue->lock);
}

bool queue_take(struct queue *queue, struct tasks *taken, size_t most, int64_t wait)
{
    pthread_mutex_lock(&queue->lock);
    await(queue, 1, MIN(MAX(wait, 0), DAY) * 1000);
    const bool goes_on = queue->tasks.count || !queue->closed;
    for (size_t i = 0; i < most && queue->tasks.count; i++)
        tasks_move_one(taken, &queue->tasks);
    pthread_mutex_unlock(&queue->lock);
    return goes_on;
}

void queue_close(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_broadcast(&queue->changed);
}
