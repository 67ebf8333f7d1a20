#include "outbox/sender.h"

#include "engine/queue.h"
#include "outbox/results.h"

struct watch {
    LIST_ENTRY(watch) link;
    int64_t thread_key;
    struct alarm *timer;
};

static void unlink_watch(void *object)
{
    const struct watch *const watch = object;
    LIST_REMOVE(watch, link);
}

void sender_watch(struct sender *sender, struct arena *arena, int64_t thread_key, struct alarm *timer)
{
    struct watch *const watch = ARENA_MAKE(arena, struct watch, .thread_key = thread_key, .timer = timer);
    LIST_INSERT_HEAD(&sender->watches, watch, link);
    arena_defer(arena, unlink_watch, watch);
}

static void let_go(UNUSED const struct error *failure, void *context)
{
    struct send_batch *const batch = context;
    batch->sender->under_way--;
    for (const struct watch *watch = LIST_FIRST(&batch->sender->watches); watch;
         watch = LIST_NEXT(watch, link))
        ARRAY_EACH (item, &batch->items)
            if (watch->thread_key == item->stored.thread_key)
                alarm_set(watch->timer, 0);
    arena_free(batch->arena);
}

static void blame(struct transaction *tx, void *context)
{
    const struct send_batch *const batch = context;
    ARRAY_EACH (item, &batch->items)
        queue_blame_result(tx->engine, item->stored.id, item->stored.thread_key);
}

static void recorded(const struct error *failure, void *context)
{
    const struct sender *const sender = ((struct send_batch *)context)->sender;
    if (failure && !sender->workers->stopping)
        workers_write(sender->workers,
                      (struct task){.run = blame, .done = let_go, .context = context, .insists = true});
    else
        let_go(NULL, context);
}

void send_batch_return(struct send_batch *batch)
{
    workers_write(batch->sender->workers,
                  (struct task){results_record, results_settle, recorded, .context = batch, .insists = true});
}
