#include "engine/tasks.h"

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

void task_queue_init(struct task_queue *queue)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&queue->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&queue->lock, NULL);
}

bool task_queue_add(struct task_queue *queue, struct task task)
{
    pthread_mutex_lock(&queue->lock);
    const bool is_open = !queue->closed;
    if (is_open)
        tasks_add(&queue->tasks, task);
    const bool is_enough = queue->tasks.count >= queue->awaited;
    pthread_mutex_unlock(&queue->lock);
    if (is_enough)
        pthread_cond_signal(&queue->changed);
    return is_open;
}

/* With the lock held. */
static void await(struct task_queue *queue, size_t count, int64_t microseconds)
{
    if (microseconds <= 0)
        return;
    const int64_t end = clock_steady_microseconds() + microseconds;
    const struct timespec until = {end / 1000000, end % 1000000 * 1000};
    while (queue->tasks.count < count && !queue->closed &&
           pthread_cond_timedwait(&queue->changed, &queue->lock, &until) == 0)
        continue;
}

void task_queue_gather(struct task_queue *queue, size_t count, int64_t microseconds)
{
    pthread_mutex_lock(&queue->lock);
    queue->awaited = count;
    await(queue, count, microseconds);
    queue->awaited = 0;
    pthread_mutex_unlock(&queue->lock);
}

bool task_queue_take(struct task_queue *queue, struct tasks *taken, size_t most, int64_t wait)
{
    pthread_mutex_lock(&queue->lock);
    await(queue, 1, MIN(MAX(wait, 0), DAY) * 1000);
    const bool goes_on = queue->tasks.count || !queue->closed;
    for (size_t i = 0; i < most && queue->tasks.count; i++)
        tasks_move_one(taken, &queue->tasks);
    pthread_mutex_unlock(&queue->lock);
    return goes_on;
}

void task_queue_close(struct task_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_broadcast(&queue->changed);
}

void workers_hand_back(struct workers *workers, struct tasks *tasks, const struct error *failure)
{
    for (struct task *task = tasks->first; failure && task; task = task->next) {
        task->failure = memory_checked(malloc(sizeof *failure));
        *task->failure = *failure;
    }
    pthread_mutex_lock(&workers->finished.lock);
    const bool rings = tasks->first && !workers->finished.tasks.count;
    tasks_move(&workers->finished.tasks, tasks);
    pthread_mutex_unlock(&workers->finished.lock);
    if (rings)
        workers->ring(workers->bell);
}

void workers_call_back(struct workers *workers, struct task task, const struct error *failure)
{
    struct tasks one = {0};
    tasks_add(&one, task);
    workers_hand_back(workers, &one, failure);
}

void workers_write(struct workers *workers, struct task task)
{
    if (!task_queue_add(&workers->writes, task))
        workers_call_back(workers, task, &(struct error){"the router is stopping"});
}

void workers_read(struct workers *workers, struct task task)
{
    if (!task_queue_add(&workers->reads, task))
        workers_call_back(workers, task, &(struct error){"the router is stopping"});
}

bool workers_finish(struct workers *workers)
{
    struct tasks tasks = {0};
    task_queue_take(&workers->finished, &tasks, SIZE_MAX, 0);
    const bool any = tasks.count > 0;
    tasks_finish(&tasks);
    return any;
}
