#include "outbox/send.h"

#include "outbox/send_notice.h"

static void written(void *batch)
{
    send_batch_return(batch);
}

static void depart(const struct error *failure, void *context)
{
    struct send_batch *const batch = context;
    struct sender *const sender = batch->sender;
    /* What a router that has stopped still claims is taken up again at the next start. */
    if (failure || !sender->github) {
        arena_free(batch->arena);
        return;
    }
    sender->under_way++;
    if (effect_types[batch->items.items->stored.effect.kind].is_notice)
        send_notice(batch);
    else
        github_write(sender->github, &batch->write, written, batch);
}

void send_after_commit(struct transaction *tx, struct sender *sender)
{
    ARRAY_EACH (batch, &tx->scheduler->claimed) {
        (*batch)->sender = sender;
        tasks_add(&tx->afterwards, (struct task){.done = depart, .context = *batch});
    }
}
