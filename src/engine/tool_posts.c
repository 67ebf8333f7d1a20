#include "engine/tool_posts.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/digest.h"
#include "engine/enqueue.h"
#include "post/comment.h"
#include "post/search.h"

enum {
    NAME_DIGITS = 8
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

bool tool_posts_note_creation(struct engine *engine, struct arena *arena,
                              const struct stored_effect *creation, struct event *event)
{
    const struct post *const made = &event->opening;
    if (creation->comment_id && creation->comment_id != made->id) {
        const struct entry first = journal_entry(engine->db, arena, creation->event_id);
        engine_log(engine, LOG_LEVEL_WARNING, "created_twice",
                   VALUES("thread", first.thread, "discarded",
                          journal_thread_name(arena, event->repository, event->number)));
        enqueue_write(engine, first.thread_key, event->repository,
                      &(struct effect){EFFECT_DISCARD, made->node_id, .text = made->node_id});
    }
    if (creation->comment_id)
        return false;
    enqueue_note_comment(engine, creation, made->id, made->node_id);
    event->caller = creation->effect.agent;
    event->sender = NULL;
    unmark(arena, &event->opening);
    return true;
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

bool tool_posts_follow(struct engine *engine, const struct step *step, const struct stored_effect *echoed,
                       struct event *event)
{
    const struct situation *const situation = step->situation;
    if (!step->decision->thread.id || step->decision->thread.gone || engine->mode == ENGINE_SIMULATED)
        return false;
    *event = *situation->event;
    if (situation->facts.is_of_tool_post) {
        apply_to_tool_post(engine, step, echoed, event);
        return true;
    }
    if (event->comment.id)
        return situation->facts.is_unknown_echo && rebuild_comment(step, event);
    if (!situation->reading->own_action || !event->opening.marker || !event_brings_text(event))
        return false;
    return echoed->id ? event_is(event, EVENT_CREATED) &&
                            tool_posts_note_creation(engine, step->arena, echoed, event)
                      : rebuild_opening(step, event);
}
