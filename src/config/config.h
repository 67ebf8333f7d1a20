/*
 * Loads a configuration from files, and checks it. It never changes afterwards. It lasts while any arena
 * holds it, so running work can keep an old one. All of this is safe on any thread.
 */
#pragma once

#include "config/problems.h"
#include "config/settings.h"

/*
 * Adds every error and warning to problems, in file order and in the given arena. Gives NULL if there was an
 * error, and else a config that this arena holds.
 */
const struct config *config_load(struct arena *arena, const char *path, enum config_needs needs,
                                 struct problems *problems);

struct reloading {
    struct problems problems;
    struct origin origin; /* also of a load that failed */
    struct texts kept;    /* the settings that changed, but keep their running value until a restart */
};

/* Loads the running config's file again, as config_load does. What it reports is in the given arena. */
const struct config *config_reload(struct arena *arena, const struct config *running, enum config_needs needs,
                                   struct reloading *reloading);

/* Loads only what a command needs to reach the router: admin and store. Errors elsewhere do not fail it. */
const struct config *config_load_contact(struct arena *arena, const char *path, enum config_needs needs,
                                         struct problems *problems);
/* Keeps the config for as long as that arena lives, too. */
const struct config *config_hold(struct arena *arena, const struct config *config);
