#include "daemon/watch.h"

#include "daemon/state.h"

struct watch {
    struct watch *next, **link;
    int64_t thread_id;
    struct alarm *timer;
};

static void unlink_watch(void *object)
{
    const struct watch *const watch = object;
    *watch->link = watch->next;
    if (watch->next)
        watch->next->link = watch->link;
}

void watch_thread(struct arena *arena, struct daemon *daemon, int64_t thread_id, struct alarm *timer)
{
    struct watch *const watch = ARENA_NEW(arena, struct watch);
    *watch = (struct watch){daemon->watches, &daemon->watches, thread_id, timer};
    if (watch->next)
        watch->next->link = &watch->next;
    daemon->watches = watch;
    arena_defer(arena, unlink_watch, watch);
}

void watch_ring(const struct daemon *daemon, int64_t thread_id)
{
    for (const struct watch *watch = daemon->watches; watch; watch = watch->next)
        if (watch->thread_id == thread_id)
            alarm_set(watch->timer, 0);
}
