#include "daemon/watch.h"

#include "daemon/state.h"

struct watch {
    LIST_ENTRY(watch) link;
    int64_t thread_id;
    struct alarm *timer;
};

static void unlink_watch(void *object)
{
    const struct watch *const watch = object;
    LIST_REMOVE(watch, link);
}

void watch_thread(struct arena *arena, struct daemon *daemon, int64_t thread_id, struct alarm *timer)
{
    struct watch *const watch = ARENA_NEW(arena, struct watch);
    *watch = (struct watch){.thread_id = thread_id, .timer = timer};
    LIST_INSERT_HEAD(&daemon->watches, watch, link);
    arena_defer(arena, unlink_watch, watch);
}

void watch_ring(const struct daemon *daemon, int64_t thread_id)
{
    for (const struct watch *watch = LIST_FIRST(&daemon->watches); watch; watch = LIST_NEXT(watch, link))
        if (watch->thread_id == thread_id)
            alarm_set(watch->timer, 0);
}
