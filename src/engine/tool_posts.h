/*
 * What an agent posts through a tool is routed at once, and stands on GitHub under the router's login. Its
 * marker says whose it is, so that a store which has lost the call can rebuild it from the echo.
 */
#pragma once

#include "engine/engine.h"
#include "store/effects.h"

enum {
    /* As many as a marker has room for. */
    TOOL_POSTS_MOST_LABELS = 20
};

/* The stem of a new thread's key, with the labels that its agent gave it. GitHub does not say who set one. */
const char *tool_posts_with_labels(struct arena *arena, const char *stem, const struct texts *labels);
/* The end of such a marker's key. at is by GitHub's clock, and post_id is the negative one that routing knows
 * a comment by. */
const char *tool_posts_stamp(struct arena *arena, const char *agent, int64_t at, int64_t post_id);
/* Whether the effect is a tool's comment that has such a key. */
bool tool_posts_is_stamped(const struct stored_effect *comment);

/* To be routed in this order. */
NAMED_ARRAY(tool_events, struct event);

/*
 * A thread stands on GitHub for an EFFECT_CREATE. Gives its creation and the adding of each label, if it is
 * the first that is heard of. Any other is discarded.
 */
struct tool_events tool_posts_note_creation(struct engine *engine, struct arena *arena,
                                            const struct stored_effect *creation, struct event event);
/* Gives the events that follow from a decided one, if any do. echoed is the effect that its post stands
 * for, or zeroed. */
struct tool_events tool_posts_follow(struct engine *engine, const struct step *step,
                                     const struct stored_effect *echoed);
