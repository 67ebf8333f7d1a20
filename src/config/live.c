#include "config/live.h"

const struct config *live_config_set(struct live_config *live, const struct config *config,
                                     const struct reload_status *status)
{
    pthread_mutex_lock(&live->lock);
    const struct config *const earlier = live->config;
    live->config = config;
    live->status = *status;
    pthread_mutex_unlock(&live->lock);
    return earlier;
}

const struct config *live_config_retain(struct live_config *live)
{
    pthread_mutex_lock(&live->lock);
    const struct config *const config = config_retain(live->config);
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
