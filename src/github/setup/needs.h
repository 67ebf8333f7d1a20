/* The permissions and events that an App needs, as setup asks for them and the doctor checks them. Pure. */
#pragma once

#include "base/texts.h"

struct permission {
    const char *key, *title; /* as the API and the settings page name it */
    const char *level;       /* "read" or "write" */
    const char *purpose;
    bool is_only_for_labels; /* so reading is enough once they exist */
};

struct app_needs {
    ARRAY(struct permission) permissions;
    struct texts events;
};

/* For the kinds of thread with those names. with_checks counts only if pull requests are among them. */
struct app_needs app_needs_of(struct arena *arena, const struct texts *kinds, bool with_checks);
