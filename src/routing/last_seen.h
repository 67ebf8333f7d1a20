/* A thread's labels and state as GitHub last showed them, and the labels that rules have changed since. */
#pragma once

#include "event/event.h"

struct last_seen {
    int64_t at;          /* by GitHub's clock */
    struct texts labels; /* other than the router's own */
    struct texts adding, removing;
    const char *category, *category_slug, *author_role;
    bool closed, answered;
};
extern const struct shape last_seen_shape;

/* labels are the event's, less the router's own. Without keeps_time, an event with no news changes nothing.
 */
void last_seen_follow(struct arena *arena, struct last_seen *seen, const struct event *event,
                      const struct texts *labels, bool keeps_time);
/* A rule has asked for these changes. */
void last_seen_change(struct arena *arena, struct last_seen *seen, const struct texts *add,
                      const struct texts *remove);
/* Those labels as they will be once the rules' changes have arrived. */
struct texts last_seen_labels(struct arena *arena, const struct last_seen *seen, const struct texts *labels);
/* A discussion's webhook may leave the labels out. */
bool last_seen_shows_labels(const struct event *event);
