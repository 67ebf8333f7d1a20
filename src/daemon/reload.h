/* A thread that watches the configuration's files and loads them anew. The loop puts the result in force. */
#pragma once

#include "daemon/daemon.h"

struct reloader;

struct reloader *reloader_start(struct daemon *daemon, struct error *error);
/* Loads at once, whether or not a file has changed. */
void reloader_ask(struct reloader *reloader);
/* Takes NULL. */
void reloader_stop(struct reloader *reloader);
