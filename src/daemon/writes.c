#include "daemon/writes.h"

#include "daemon/state.h"

static void written(struct thread_write *write, void *context)
{
    struct parcel *const parcel = context;
    for (size_t i = 0; i < write->parts.count; i++) {
        parcel->items.items[i].verdict = write->parts.items[i].verdict;
        parcel->items.items[i].comment = write->parts.items[i].comment;
    }
    parcel_return(parcel);
}

void writes_send(struct parcel *parcel)
{
    struct thread_write *const write = &parcel->write;
    write->kind = DISCUSSION;
    write->policy = &parcel->config->policy;
    ARRAY_EACH (item, &parcel->items)
        *ARRAY_ADD(parcel->arena, &write->parts) =
            (struct write_part){.effect = &item->stored.effect, .uncertain = item->stored.uncertain};
    github_write(parcel->daemon->github, write, written, parcel);
}
