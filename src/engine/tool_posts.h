/*
 * What an agent posts through a tool is routed at once, and stands on GitHub under the router's login. Its
 * marker says whose it is, so that a store which has lost the call can rebuild it from the echo.
 */
#pragma once

#include "engine/engine.h"
#include "store/effects.h"

/* The end of such a marker's key. at is by GitHub's clock, and post_id is the negative one that routing knows
 * a comment by. */
const char *tool_posts_stamp(struct arena *arena, const char *agent, int64_t at, int64_t post_id);
/* Whether the effect is a tool's comment that has such a key. */
bool tool_posts_is_stamped(const struct stored_effect *comment);

/*
 * A thread stands on GitHub for an EFFECT_CREATE. Gives true, and the event to be routed, if it is the first
 * that is heard of. Any other is discarded.
 */
bool tool_posts_note_creation(struct engine *engine, struct arena *arena,
                              const struct stored_effect *creation, struct event *event);
/* Gives the event that follows from a decided one, if any does. echoed is the effect that its post stands
 * for, or zeroed. */
bool tool_posts_follow(struct engine *engine, const struct step *step, const struct stored_effect *echoed,
                       struct event *event);
