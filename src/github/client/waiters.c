#include "github/client/waiters.h"

struct waiter {
    struct waiter *next;
    verdict_callback *callback;
    void *context;
};

bool waiters_join(struct arena *arena, struct waiters *waiters, verdict_callback *callback, void *context)
{
    struct waiter *const waiter = ARENA_MAKE(arena, struct waiter, .callback = callback, .context = context);
    *(waiters->last ? &waiters->last->next : &waiters->first) = waiter;
    waiters->last = waiter;
    return waiters->first == waiter;
}

void waiters_wake(struct waiters *waiters, struct github_verdict verdict)
{
    const struct waiter *waiter = waiters->first;
    *waiters = (struct waiters){0};
    while (waiter) {
        const struct waiter woken = *waiter;
        woken.callback(verdict, woken.context);
        waiter = woken.next;
    }
}
