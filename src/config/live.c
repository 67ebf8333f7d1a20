#include "config/live.h"

static struct reload_status copy_status(struct arena *arena, const struct reload_status *status)
{
    struct reload_status copy = *status;
    copy.problems = (struct texts){0};
    ARRAY_EACH (problem, &status->problems)
        texts_add(arena, &copy.problems, text_copy(arena, *problem));
    return copy;
}

void live_config_set(struct live_config *live, const struct config *config,
                     const struct reload_status *status)
{
    struct arena *const earlier = live->holder;
    pthread_mutex_lock(&live->lock);
    live->holder = arena_new();
    live->config = config_hold(live->holder, config);
    live->status = copy_status(live->holder, status);
    pthread_mutex_unlock(&live->lock);
    arena_free(earlier);
}

const struct config *live_config_hold(struct arena *arena, struct live_config *live)
{
    pthread_mutex_lock(&live->lock);
    const struct config *const config = config_hold(arena, live->config);
    pthread_mutex_unlock(&live->lock);
    return config;
}

struct reload_status live_config_status(struct arena *arena, struct live_config *live)
{
    pthread_mutex_lock(&live->lock);
    const struct reload_status status = copy_status(arena, &live->status);
    pthread_mutex_unlock(&live->lock);
    return status;
}
