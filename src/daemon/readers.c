#include "daemon/readers.h"

#include "base/clock.h"
#include "daemon/round.h"
#include "daemon/state.h"

enum {
    READER_COUNT = 2
};

struct reader {
    struct readers *all;
    struct db *db;
    pthread_t thread;
};

struct readers {
    struct daemon *daemon;
    struct queue queue;
    struct reader each[READER_COUNT];
    size_t count;
};

static void *serve(void *argument)
{
    const struct reader *const reader = argument;
    struct daemon *const daemon = reader->all->daemon;
    for (struct tasks tasks = {0}; queue_take(&reader->all->queue, &tasks, 1, UNLIMITED);) {
        if (!tasks.first)
            continue;
        struct error error;
        struct round round = round_begin(daemon, reader->db);
        tasks.first->run(&round, tasks.first->context);
        if (!round_end(&round, &tasks, &error)) {
            tasks_fail(&tasks, &error);
            daemon_hand_back(daemon, &tasks);
        }
    }
    return NULL;
}

static bool start(struct reader *reader, const char *place, struct error *error)
{
    if (!(reader->db = db_open(place, DB_READER, error)))
        return false;
    if (pthread_create(&reader->thread, NULL, serve, reader) == 0)
        return true;
    db_close(reader->db);
    return FAIL(error, "cannot start a thread");
}

struct readers *readers_start(struct daemon *daemon, const char *place, struct error *error)
{
    struct readers *const readers = ARENA_NEW(daemon->arena, struct readers);
    readers->daemon = daemon;
    queue_init(&readers->queue);
    for (; readers->count < READER_COUNT; readers->count++) {
        readers->each[readers->count].all = readers;
        if (!start(&readers->each[readers->count], place, error)) {
            readers_stop(readers);
            return NULL;
        }
    }
    return readers;
}

void readers_add(struct readers *readers, struct tasks *tasks)
{
    queue_put(&readers->queue, tasks);
}

void readers_stop(struct readers *readers)
{
    if (!readers)
        return;
    queue_close(&readers->queue);
    for (size_t i = 0; i < readers->count; i++) {
        pthread_join(readers->each[i].thread, NULL);
        db_close(readers->each[i].db);
    }
}
