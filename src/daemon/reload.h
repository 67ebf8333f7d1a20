/* A thread that watches the configuration's files and loads them anew. The loop puts the result in force. */
#pragma once

#include "engine/tasks.h"

struct reload_parts {
    struct workers *workers;
    bool dry_run;
    void (*follow)(void *context); /* on the loop, when a new config has come into force */
    void *context;
};

struct reloader *reloader_start(struct arena *arena, struct reload_parts parts, struct error *error);
/* Loads at once, whether or not a file has changed. */
void reloader_ask(struct reloader *reloader);
/* Takes NULL. */
void reloader_stop(struct reloader *reloader);
