/* The files of a new installation: conf/starter.conf, filled in, with the App's key and secret beside it. */
#pragma once

#include "cli/command.h"
#include "github/setup/manifest.h"

struct starter {
    const char *path;                            /* of the configuration */
    const char *folder, *key_path, *secret_path; /* set by starter_prepare */
    const char *api_url, *webhook_path;          /* NULL for the default */
    struct texts repositories, maintainers, threads;
};

/* Makes the folder, and exits unless the files are new, can be written, and will load. */
void starter_prepare(const struct call *call, struct starter *starter);
/* What cannot be written goes to standard output, since GitHub never shows a key again. */
bool starter_write(struct arena *arena, const struct starter *starter, const struct registration *app);
