/* What a client holds. Internal to this layer. */
#pragma once

#include "github/client/tokens.h"

struct github {
    struct arena *arena, *settings_arena;
    struct channel channel;
    struct tokens tokens;
    struct map catalogs; /* by repository */
    struct budgets budgets;

    struct identity {
        const char *login;
        struct waiters waiters;
        int64_t asked_in; /* a generation; 0 unless a request for it is under way */
        github_identity_callback *callback;
        void *context;
    } identity;
};
