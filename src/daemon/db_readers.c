#include "daemon/db_readers.h"

#include "base/clock.h"
#include "store/replicas.h"

enum {
    READER_COUNT = 2
};
/* How soon the listener notices that the router stops, and how often it tries to connect again. */
#define LISTEN_FOR (SECOND / 5)

struct reader {
    const struct db_readers *all;
    struct db *db;
    pthread_t thread;
};

struct db_readers {
    struct workers *workers;
    struct inboxes *inboxes;
    struct reader each[READER_COUNT + 1];
    size_t count;
};

static void *answer(void *argument)
{
    const struct reader *const reader = argument;
    struct workers *const workers = reader->all->workers;
    for (struct tasks tasks = {0}; task_queue_take(&workers->reads, &tasks, 1, UNLIMITED);) {
        if (!tasks.first)
            continue;
        SCOPED_ARENA(arena);
        struct transaction tx = {reader->db, arena, live_config_hold(arena, reader->all->workers->live),
                                 .now = db_begin(reader->db)};
        struct error error;
        tx.own_login = store_state(tx.db, arena).own_login;
        tasks.first->run(&tx, tasks.first->context);
        workers_hand_back(workers, &tasks, db_commit(tx.db, &error) ? NULL : &error);
    }
    return NULL;
}

static void *listen_for_notices(void *argument)
{
    const struct reader *const reader = argument;
    while (!reader->all->workers->stopping) {
        SCOPED_ARENA(arena);
        const struct texts agents = db_listen(reader->db, arena, LISTEN_FOR);
        if (agents.count)
            workers_call_back(reader->all->workers, inbox_waking(reader->all->inboxes, &agents), NULL);
    }
    return NULL;
}

static bool start(struct db_readers *readers, const char *place, enum db_role role, struct error *error)
{
    struct reader *const reader = &readers->each[readers->count];
    *reader = (struct reader){.all = readers, .db = db_open(place, role, error)};
    if (!reader->db)
        return false;
    void *(*const work)(void *) = role == DB_LISTENER ? listen_for_notices : answer;
    if (pthread_create(&reader->thread, NULL, work, reader) != 0) {
        db_close(reader->db);
        return FAIL(error, "cannot start a thread");
    }
    readers->count++;
    return true;
}

struct db_readers *db_readers_start(struct arena *arena, const char *place, struct workers *workers,
                                    struct inboxes *inboxes, struct error *error)
{
    struct db_readers *const readers = ARENA_MAKE(arena, struct db_readers, workers, .inboxes = inboxes);
    bool started = true;
    while (started && readers->count < READER_COUNT)
        started = start(readers, place, DB_READER, error);
    if (started && (!db_place_is_shared(place) || start(readers, place, DB_LISTENER, error)))
        return readers;
    db_readers_stop(readers);
    return NULL;
}

void db_readers_stop(struct db_readers *readers)
{
    if (!readers)
        return;
    task_queue_close(&readers->workers->reads);
    for (size_t i = 0; i < readers->count; i++) {
        pthread_join(readers->each[i].thread, NULL);
        db_close(readers->each[i].db);
    }
}
