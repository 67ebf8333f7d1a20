#include "engine/tool_posts.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/digest.h"
#include "engine/enqueue.h"
#include "post/comment.h"
#include "post/search.h"

enum {
    NAME_DIGITS = 8,
    LABEL_DIGITS = 5,
};

struct stamp {
    const char *agent_hash; /* NULL if the key has no stamp */
    int64_t at, post_id;
};

/* A name may be long, and have letters that a marker can't. */
static const char *hash_of_agent(struct arena *arena, const char *name)
{
    return digest_of_text(arena, text_lower(arena, name), NAME_DIGITS);
}

/* How a key names a label. Nothing else in it has an "x". */
static const char *mark_of_label(struct arena *arena, const char *label)
{
    return text_format(arena, "x%s", digest_of_text(arena, text_lower(arena, label), LABEL_DIGITS));
}

const char *tool_posts_with_labels(struct arena *arena, const char *stem, const struct texts *labels)
{
    struct texts marks = {0};
    ARRAY_EACH (label, labels)
        texts_add(arena, &marks, mark_of_label(arena, *label));
    return marks.count ? text_format(arena, "%s-%s", stem, texts_join(arena, &marks, "")) : stem;
}

const char *tool_posts_stamp(struct arena *arena, const char *agent, int64_t at, int64_t post_id)
{
    return text_format(arena, "%s_%" PRId64 "_%" PRId64, hash_of_agent(arena, agent), at / SECOND, -post_id);
}

static struct stamp read_stamp(struct arena *arena, const char *key)
{
    static struct fixed_pattern form = {.source = "^tool-.*-([0-9a-f]+)_(\\d{1,12})_(\\d{1,18})\\z"};
    struct search found = {.text = key};
    struct stamp stamp = {0};
    if (!text_starts(key, "tool-") || !search_next(&found, &form))
        return stamp;
    text_to_number(search_group(arena, &found, 2), &stamp.at);
    text_to_number(search_group(arena, &found, 3), &stamp.post_id);
    return (struct stamp){search_group(arena, &found, 1), stamp.at * SECOND, -stamp.post_id};
}

bool tool_posts_is_stamped(const struct stored_effect *comment)
{
    SCOPED_ARENA(arena);
    return read_stamp(arena, comment->effect.key).agent_hash != NULL;
}

static const char *agent_of(struct arena *arena, const struct policy *policy, const struct stamp *stamp)
{
    ARRAY_EACH (agent, &policy->agents) {
        bool fits = text_equal(hash_of_agent(arena, agent->name), stamp->agent_hash);
        ARRAY_EACH (alias, &agent->aliases)
            fits |= text_equal(hash_of_agent(arena, *alias), stamp->agent_hash);
        if (fits)
            return agent->name;
    }
    return NULL;
}

/* As the tool's call had it: without the marker, and not yet sealed. */
static void unmark(struct arena *arena, struct post *post)
{
    post->body = comment_without_marker(arena, post->body);
    post->hash = post->marker = NULL;
}

static struct tool_events only(struct arena *arena, struct event event)
{
    struct tool_events events = {0};
    *ARRAY_ADD(arena, &events) = event;
    return events;
}

/* Each has all the labels, as GitHub's own events for a new issue do. Those that others have set are left
 * out. */
static void add_labellings(struct arena *arena, const char *key, struct tool_events *events)
{
    struct event event = events->items[0];
    event_retype(&event, POST_OPENING, EVENT_LABELED);
    ARRAY_EACH (label, &event.labels) {
        event.label = *label;
        if (text_contains(key, mark_of_label(arena, *label)))
            *ARRAY_ADD(arena, events) = event;
    }
}

struct tool_events tool_posts_note_creation(struct engine *engine, struct arena *arena,
                                            const struct stored_effect *creation, struct event event)
{
    const struct post *const made = &event.opening;
    if (creation->comment_id && creation->comment_id != made->id) {
        const struct entry first = journal_entry(engine->db, arena, creation->event_id);
        engine_log(engine, LOG_LEVEL_WARNING, "created_twice",
                   VALUES("thread", first.thread, "discarded",
                          journal_thread_name(arena, event.repository, event.number)));
        enqueue_write(engine, first.thread_key, event.repository,
                      &(struct effect){EFFECT_DISCARD, made->node_id, .text = made->node_id});
    }
    if (creation->comment_id)
        return (struct tool_events){0};
    enqueue_note_comment(engine, creation, made->id, made->node_id);
    event.caller = creation->effect.agent;
    event.sender = NULL;
    unmark(arena, &event.opening);
    /* The webhook may have been made before the labels were set. */
    event.labels = texts_copy(arena, &event.labels);
    texts_include_all(arena, &event.labels, &creation->effect.add);
    struct tool_events events = only(arena, event);
    add_labellings(arena, creation->effect.key, &events);
    return events;
}

static bool rebuild_opening(const struct step *step, struct event *event)
{
    const struct thread *const thread = &step->decision->thread;
    const struct stamp stamp = read_stamp(step->arena, event->opening.marker);
    event->caller = agent_of(step->arena, step->situation->policy, &stamp);
    event->sender = NULL;
    unmark(step->arena, &event->opening);
    const bool is_known = versions_find_editors(
        step->arena, &thread->bodies, event_hash_text(step->arena, event->opening.body), &(struct texts){0});
    event_retype(event, POST_OPENING, thread->creator ? EVENT_EDITED : EVENT_CREATED);
    event->body_edited = thread->creator != NULL;
    return event->caller && event->opening.body && !is_known &&
           (!thread->creator || step->situation->facts.is_history);
}

static struct tool_events rebuild_thread(const struct step *step)
{
    const struct event *const echo = step->situation->event;
    struct event event = *echo;
    if (!rebuild_opening(step, &event))
        return (struct tool_events){0};
    struct tool_events events = only(step->arena, event);
    /* A title that someone has changed since is not the agent's. */
    if (echo->title_editor && !text_equal_nocase(echo->title_editor, echo->opening.author)) {
        struct event *const renaming = ARRAY_ADD(step->arena, &events);
        *renaming = event;
        event_retype(renaming, POST_OPENING, EVENT_EDITED);
        renaming->caller = NULL;
        renaming->sender = echo->title_editor;
        renaming->title_edited = true;
    }
    /* A closed one may be a discarded copy, and calls for no work. */
    if (event_is(&event, EVENT_CREATED) && !event.closed)
        add_labellings(step->arena, echo->opening.marker, &events);
    return events;
}

static bool rebuild_comment(const struct step *step, struct event *event)
{
    const struct policy *const policy = step->situation->policy;
    const char *const key = event->comment.marker;
    const struct stamp stamp = read_stamp(step->arena, key);
    if (!text_starts(key, "tool-") || !event->comment.body)
        return false;
    event->sender = NULL;
    unmark(step->arena, &event->comment);
    if (stamp.agent_hash) {
        event->caller = agent_of(step->arena, policy, &stamp);
        event->comment.id = stamp.post_id;
        event->comment.created_at = event->comment.updated_at = stamp.at;
        return event->caller != NULL;
    }
    /* The markers of version 0.1.0 have no stamp. The router's own comments tell of the handoffs, and a block
     * of who answered. */
    struct meta meta;
    meta_read(step->arena, markdown_outline(step->arena, event->comment.body), &meta, &(struct error){0});
    const struct agent *const agent = meta_is_answer(meta.type) ? policy_agent(policy, meta.from) : NULL;
    event->caller = agent ? agent->name : NULL;
    return agent != NULL;
}

/* Whoever edits an agent's comment is the writer of the new text. */
static void apply_to_tool_post(struct engine *engine, const struct step *step,
                               const struct stored_effect *comment, struct event *event)
{
    effects_rewrite(engine->db, comment->thread_key, comment->effect.key, NULL);
    event->comment.id = read_stamp(step->arena, comment->effect.key).post_id;
    event->comment.author = event->sender;
    if (event_is(event, EVENT_DELETED) && reading_is_by_router(event, engine->own_login))
        event->sender = NULL;
    unmark(step->arena, &event->comment);
}

struct tool_events tool_posts_follow(struct engine *engine, const struct step *step,
                                     const struct stored_effect *echoed)
{
    const struct situation *const situation = step->situation;
    const struct tool_events none = {0};
    if (!step->decision->thread.id || step->decision->thread.gone || engine->mode == ENGINE_SIMULATED)
        return none;
    struct event event = *situation->event;
    if (situation->facts.is_of_tool_post) {
        apply_to_tool_post(engine, step, echoed, &event);
        return only(step->arena, event);
    }
    if (event.comment.id)
        return situation->facts.is_unknown_echo && rebuild_comment(step, &event) ? only(step->arena, event)
                                                                                 : none;
    if (!situation->reading->own_action || !event.opening.marker || !event_brings_text(&event))
        return none;
    if (!echoed->id)
        return rebuild_thread(step);
    return event_is(&event, EVENT_CREATED) ? tool_posts_note_creation(engine, step->arena, echoed, event)
                                           : none;
}
