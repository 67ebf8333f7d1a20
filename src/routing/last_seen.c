#include "routing/last_seen.h"

static const struct member members[] = {
    MEMBER("at", last_seen, at, MEMBER_NUMBER),
    MEMBER("labels", last_seen, labels, MEMBER_TEXTS),
    MEMBER("adding", last_seen, adding, MEMBER_TEXTS),
    MEMBER("removing", last_seen, removing, MEMBER_TEXTS),
    MEMBER("category", last_seen, category, MEMBER_TEXT),
    MEMBER("category_slug", last_seen, category_slug, MEMBER_TEXT),
    MEMBER("author_role", last_seen, author_role, MEMBER_TEXT),
    MEMBER("closed", last_seen, closed, MEMBER_FLAG),
    MEMBER("answered", last_seen, answered, MEMBER_FLAG),
};
const struct shape last_seen_shape = SHAPE(last_seen, members);

bool last_seen_shows_labels(const struct event *event)
{
    return event->labels.count || event_is(event, EVENT_UNLABELED) || event_is(event, EVENT_IDLE) ||
           (event->type->thread != DISCUSSION && !event->caller);
}

void last_seen_follow(struct arena *arena, struct last_seen *seen, const struct event *event,
                      const struct texts *labels, bool keeps_time)
{
    const struct texts changed = {(const char **)&event->label, event->label != NULL, 0};
    const bool shows_labels = last_seen_shows_labels(event);
    seen->adding = texts_without(arena, &seen->adding, &changed);
    seen->removing = texts_without(arena, &seen->removing, &changed);
    /* Times are whole seconds, but nothing comes before the opening. */
    const bool is_opening = event_is(event, EVENT_CREATED) && event->type->post == POST_OPENING;
    const bool is_older = event->opening.updated_at < seen->at ||
                          (is_opening && seen->at && event->opening.updated_at == seen->at);
    /* A tool's event repeats only a part of the thread. */
    if (is_older || event->caller)
        return;
    const bool is_news = seen->closed != event->closed || seen->answered != event->answered ||
                         (shows_labels && (labels->count != seen->labels.count ||
                                           texts_without(arena, labels, &seen->labels).count));
    if (is_news || keeps_time)
        seen->at = event->opening.updated_at;
    if (shows_labels) {
        const struct texts gone = texts_without(arena, &seen->removing, &event->labels);
        seen->labels = *labels;
        seen->adding = texts_without(arena, &seen->adding, &event->labels);
        seen->removing = texts_without(arena, &seen->removing, &gone);
    }
    seen->closed = event->closed;
    seen->answered = event->answered;
    seen->category = text_or(event->category, seen->category);
    seen->category_slug = text_or(event->category_slug, seen->category_slug);
    seen->author_role = text_or(event->opening.role, seen->author_role);
}

void last_seen_change(struct arena *arena, struct last_seen *seen, const struct texts *add,
                      const struct texts *remove)
{
    const struct texts missing = texts_without(arena, add, &seen->labels);
    seen->adding = texts_without(arena, &seen->adding, remove);
    seen->removing = texts_without(arena, &seen->removing, add);
    texts_include_all(arena, &seen->adding, &missing);
    ARRAY_EACH (label, remove)
        if (texts_has(&seen->labels, *label))
            texts_include(arena, &seen->removing, *label);
}

struct texts last_seen_labels(struct arena *arena, const struct last_seen *seen, const struct texts *labels)
{
    if (!seen->adding.count && !seen->removing.count)
        return *labels;
    struct texts all = texts_without(arena, labels, &seen->removing);
    texts_include_all(arena, &all, &seen->adding);
    return all;
}
