/* Journals what GitHub has answered to a look-up, and lets the event go on that waited for it. */
#pragma once

#include "engine/engine.h"

/* What an EFFECT_LOOK_UP asks for. */
struct look_up_request look_ups_request(struct arena *arena, const struct policy *policy,
                                        const struct effect *effect);
/* The last of the events is the thread's. False if the answer was about a commit that the router knows not to
 * be the head. */
bool look_ups_take(struct engine *engine, int64_t thread_key, const struct look_up_request *request,
                   const struct event *events, size_t count);
