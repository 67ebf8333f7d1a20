#include "daemon/announcements.h"

#include "base/clock.h"
#include "daemon/inbox.h"
#include "daemon/state.h"

/* How soon it notices that the router stops, and how often it tries to connect again. */
#define LOOK_UP_EVERY (SECOND / 5)

struct announcements {
    struct daemon *daemon;
    struct db *db;
    pthread_t thread;
};

struct news {
    struct arena *arena;
    struct daemon *daemon;
    struct texts agents;
};

static void pass_on(UNUSED const struct error *failure, void *context)
{
    const struct news *const news = context;
    const bool may_have_missed = texts_has(&news->agents, "");
    ARRAY_EACH (agent, &news->daemon->config->policy.agents)
        if (may_have_missed || texts_has(&news->agents, agent->name))
            inbox_wake(news->daemon, agent->name);
    arena_free(news->arena);
}

static void *serve(void *argument)
{
    const struct announcements *const announcements = argument;
    struct daemon *const daemon = announcements->daemon;
    while (!daemon->stopping) {
        struct arena *const arena = arena_new();
        struct news *const news = ARENA_NEW(arena, struct news);
        *news = (struct news){arena, daemon, db_hear(announcements->db, arena, LOOK_UP_EVERY)};
        struct tasks tasks = {0};
        if (news->agents.count)
            tasks_add(&tasks, (struct task){.done = pass_on, .context = news});
        else
            arena_free(arena);
        daemon_hand_back(daemon, &tasks);
    }
    return NULL;
}

struct announcements *announcements_start(struct daemon *daemon, const char *place, struct error *error)
{
    struct announcements *const announcements = ARENA_NEW(daemon->arena, struct announcements);
    announcements->daemon = daemon;
    if (!(announcements->db = db_open(place, DB_LISTENER, error)))
        return NULL;
    if (pthread_create(&announcements->thread, NULL, serve, announcements) == 0)
        return announcements;
    db_close(announcements->db);
    error_set(error, "cannot start a thread");
    return NULL;
}

void announcements_stop(struct announcements *announcements)
{
    if (!announcements)
        return;
    pthread_join(announcements->thread, NULL);
    db_close(announcements->db);
}
