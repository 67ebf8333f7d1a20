/* The callers that wait for one shared request. Zeroed, there are none. */
#pragma once

#include "github/client/verdict.h"

struct waiters {
    struct waiter *first, *last;
};

/* True for the first caller, which must start the request. The arena must last until the callback. */
bool waiters_join(struct arena *arena, struct waiters *waiters, verdict_callback *callback, void *context);
/* In order of arrival. Whoever joins meanwhile waits for another request. */
void waiters_wake(struct waiters *waiters, struct github_verdict verdict);
