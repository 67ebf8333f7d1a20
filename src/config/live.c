#include "config/live.h"

void live_config_set(struct live_config *live, const struct config *config,
                     const struct reload_status *status)
{
    struct arena *const earlier = live->holder;
    pthread_mutex_lock(&live->lock);
    live->holder = arena_new();
    live->config = config_hold(live->holder, config);
    live->status = *status;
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

struct reload_status live_config_status(struct live_config *live)
{
    pthread_mutex_lock(&live->lock);
    const struct reload_status status = live->status;
    pthread_mutex_unlock(&live->lock);
    return status;
}
