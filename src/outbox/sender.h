/* The batches that are under way on the loop's thread, from their claim until their results are saved. */
#pragma once

#include <sys/queue.h>

#include "net/alarm.h"
#include "outbox/scheduler.h"

struct sender {
    struct workers *workers;
    struct http_client *http;
    struct github *github; /* NULL in a dry run, and once the router has stopped */
    size_t under_way;
    LIST_HEAD(, watch) watches;
};

/* Once each part has its verdict. */
void send_batch_return(struct send_batch *batch);
/* Until the arena is freed, each result that this router records for the thread sets off the timer. */
void sender_watch(struct sender *sender, struct arena *arena, int64_t thread_key, struct alarm *timer);
