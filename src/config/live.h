/* The configuration that is in force, and how the last reloads went. Only one thread changes them. */
#pragma once

#include <pthread.h>

#include "config/config.h"

struct reload_status {
    int64_t applied, refused;   /* reloads since the start */
    int64_t loaded_at;          /* of the running config */
    bool in_force;              /* all of what was last read from disk */
    struct error refusal;       /* why the last reload failed; empty if it did not */
    struct texts problems;      /* all errors and warnings of that reload, as "check" prints them */
    struct error needs_restart; /* the settings that keep an older value; empty if there is none */
};

/* The thread that changes it may read the members directly, and must hold the config to keep it. */
struct live_config {
    pthread_mutex_t lock;
    struct arena *holder;
    const struct config *config;
    struct reload_status status;
};

void live_config_set(struct live_config *live, const struct config *config,
                     const struct reload_status *status);
/* These two are for any thread. */
const struct config *live_config_hold(struct arena *arena, struct live_config *live);
struct reload_status live_config_status(struct arena *arena, struct live_config *live);
