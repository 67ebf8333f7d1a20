#include "recovery/backfill.h"

#include <string.h>

#include "engine/batch.h"
#include "engine/enqueue.h"
#include "engine/tool_posts.h"
#include "recovery/history_events.h"
#include "routing/handoff/labels.h"
#include "routing/handoff/opening.h"
#include "store/threads.h"

/* What one event of the history caused. */
struct consequences {
    struct texts handoffs;
    bool comment_stands, comment_pending;
};

struct replay {
    struct engine *engine;
    struct arena *arena;
    const struct history *history;
    int64_t thread_key;
    struct thread before, after;
    struct map consequences; /* by the event's id */
    int64_t last_heard_at;   /* when the router last commented, by GitHub's clock */
};

/* What is damaged is left out here, and parks the events. */
static struct stored_thread load(const struct replay *replay, struct arena *arena, const char *post)
{
    struct stored_thread stored;
    threads_load(replay->engine->db, arena,
                 (struct thread_request){replay->thread_key, post, post ? DETAIL_NONE : DETAIL_SUBJECT, "-"},
                 &stored, &(struct error){0});
    return stored;
}

static struct consequences *consequences_of(struct replay *replay, int64_t event_id)
{
    return map_obtain(replay->arena, &replay->consequences, text_number(replay->arena, event_id),
                      sizeof(struct consequences));
}

/* The same post makes another event once its thread has changed, and other rules might hand it on again. */
static bool is_handed_already(const struct replay *replay, const struct event *event)
{
    SCOPED_ARENA(arena);
    const struct post_memory post = load(replay, arena, event_post_key(arena, event)).post;
    return event_brings_text(event) && opening_has_handed(&post) &&
           (event_is(event, EVENT_EDITED) ? event_post(event)->updated_at <= post.edited_at
                                          : !post.edited_at);
}

static void observe(void *context, const struct step *step)
{
    struct replay *const replay = context;
    if (step->situation->reading->own_effect)
        replay->last_heard_at = MAX(replay->last_heard_at, step->entry->event.comment.created_at);
    ARRAY_EACH (change, &step->decision->ruling.handoffs)
        texts_include(replay->arena, &consequences_of(replay, step->entry->id)->handoffs,
                      text_copy(replay->arena, change->handoff_id));
}

static void take(struct replay *replay, const struct event *event)
{
    SCOPED_ARENA(arena);
    struct entry entry = {.event = *event, .source = SOURCE_BACKFILL};
    batch_take(replay->engine, arena, &entry);
    replay->thread_key = entry.thread_key ? entry.thread_key : replay->thread_key;
}

static void take_if_deleted(struct replay *replay, const struct map *standing, struct post comment,
                            int64_t known_at)
{
    if (comment.id <= 0 || known_at >= replay->history->complete_to ||
        map_get(standing, text_number(replay->arena, comment.id)))
        return;
    struct event event = replay->history->thread;
    event_retype(&event, POST_COMMENT, EVENT_DELETED);
    event.comment = comment;
    take(replay, &event);
}

/* Of the comments that have been handed off, or that a tool has posted. */
static void take_deletions(struct replay *replay)
{
    struct arena *const arena = replay->arena;
    struct map standing = {0};
    ARRAY_EACH (past, &replay->history->posts)
        if (past->kind == POST_COMMENT)
            map_add(arena, &standing, text_number(arena, past->post.id));
    ARRAY_EACH (each, &replay->before.handoffs) {
        const struct message *const message = &(*each)->message;
        if (text_starts(message->post, "comment:") && !(*each)->adopted)
            take_if_deleted(replay, &standing,
                            (struct post){message->copy_id ? message->copy_id : message->post_id,
                                          message->node_id, .author = message->author},
                            (*each)->created_at);
    }
    const struct stored_effects effects =
        effects_of_events(replay->engine->db, arena, replay->thread_key, 0, INT64_MAX);
    ARRAY_EACH (stored, &effects)
        if (stored->effect.kind == EFFECT_COMMENT && stored->effect.text && tool_posts_is_stamped(stored))
            take_if_deleted(replay, &standing,
                            (struct post){stored->comment_id, stored->comment_node_id,
                                          .author = replay->engine->own_login},
                            stored->ended_at);
}

/* What would have ended the handoff, had it been done by someone trusted; or NULL. */
static const char *unclear_end(const struct replay *replay, const struct handoff *handoff)
{
    const struct event *const thread = &replay->history->thread;
    const bool has_comment = handoff->message.moment.at <= replay->last_heard_at;
    const char *const resolved =
        text_format(replay->arena, "%sstate:resolved", replay->engine->config->policy.label_prefix);
    if (thread->closed && replay->before.closed_at < replay->history->closed_at)
        return "the thread is closed, but GitHub does not say whether by its author, who is not trusted";
    /* It can't be meant for a post that the router has yet to answer, or one that this store is following. */
    if (texts_has(&thread->labels, resolved) && has_comment && !thread_handoff(&replay->before, handoff->id))
        return text_format(replay->arena, "the thread has the label %s, but GitHub does not say who set it",
                           resolved);
    return NULL;
}

/* An answer by label leaves no post, so a person has to judge it. */
static void list_unclear(struct replay *replay, json_object *list)
{
    struct arena *const arena = replay->arena;
    const struct policy *const policy = &replay->engine->config->policy;
    const struct thread thread = load(replay, arena, NULL).thread;
    struct texts agents = {0};
    ARRAY_EACH (each, &thread.handoffs) {
        const struct handoff *const handoff = *each;
        const char *const reason = handoff_is_unfinished(handoff) ? unclear_end(replay, handoff) : NULL;
        texts_include_all(arena, &agents, &handoff->agents);
        if (!reason)
            continue;
        json_put_string(list, NULL, text_format(arena, "%s is escalated: %s", handoff->id, reason));
        batch_take(
            replay->engine, arena,
            &(struct entry){{INTERNAL_EVENT(EVENT_UNCLEAR), .handoff = {.id = handoff->id, .reason = reason}},
                            .source = SOURCE_BACKFILL});
    }
    ARRAY_EACH (label, &replay->history->thread.labels) {
        const char *agent = NULL;
        if (!replay->history->thread.closed && labels_parse(policy, *label, &agent) == LABEL_HANDOFF &&
            !texts_has(&agents, policy_party(policy, agent)))
            json_put_string(
                list, NULL,
                text_format(
                    arena,
                    "%s opened nothing: GitHub does not say who set it. Set it again to hand the thread off",
                    *label));
    }
}

static bool is_overtaken(struct replay *replay, const struct stored_effect *stored, bool labels_are_right)
{
    const struct consequences *const caused = consequences_of(replay, stored->event_id);
    const bool is_news = effect_types[stored->effect.kind].is_notice && !stored->effect.offer;
    bool all_ended = caused->handoffs.count > 0;
    ARRAY_EACH (id, &caused->handoffs) {
        const struct handoff *const handoff = thread_handoff(&replay->after, *id);
        /* The store was waiting for this answer, so whoever it tells has not heard of it. */
        if (is_news && thread_handoff(&replay->before, *id))
            return false;
        all_ended &=
            handoff && (handoff->state == HANDOFF_RESOLVED || handoff->state == HANDOFF_CANCELLED ||
                        (handoff->state == HANDOFF_ESCALATED && !handoff->escalations && !handoff->leader));
    }
    return replay->history->thread.closed || all_ended ||
           (!caused->comment_pending &&
            (is_news || caused->comment_stands || (caused->handoffs.count && labels_are_right)));
}

/* Leaves in the effect only what would change the thread. */
static bool changes_labels(const struct replay *replay, struct effect *effect)
{
    const struct texts *const present = &replay->history->thread.labels;
    const struct texts absent = texts_without(replay->arena, &effect->remove, present);
    effect->add = texts_without(replay->arena, &effect->add, present);
    effect->remove = texts_without(replay->arena, &effect->remove, &absent);
    return effect->add.count || effect->remove.count;
}

static void describe(struct arena *arena, const struct effect *effect, json_object *effects)
{
    json_object *const item = json_put_object(effects, NULL);
    effect_to_json(effect, item);
    if (effect->text && !effect_types[effect->kind].is_notice)
        json_put_string(item, "text", text_slice(arena, effect->text, strcspn(effect->text, "\n")));
}

static bool is_unsent(const struct stored_effect *stored)
{
    return effect_state_is_pending(stored->state) && stored->state != EFFECT_SENDING;
}

static void strike_out(struct replay *replay, int64_t first_event, json_object *left)
{
    struct engine *const engine = replay->engine;
    const struct stored_effects effects =
        effects_of_events(engine->db, replay->arena, replay->thread_key, first_event, INT64_MAX);
    bool labels_are_right = true;
    ARRAY_EACH (stored, &effects) {
        if (stored->effect.kind == EFFECT_LABELS)
            labels_are_right = !changes_labels(replay, &stored->effect);
        if (stored->effect.kind == EFFECT_COMMENT) {
            consequences_of(replay, stored->event_id)->comment_stands |= stored->comment_id != 0;
            consequences_of(replay, stored->event_id)->comment_pending |= is_unsent(stored);
        }
    }
    ARRAY_EACH (stored, &effects) {
        const enum effect_kind kind = stored->effect.kind;
        if (!is_unsent(stored))
            continue;
        if (kind == EFFECT_LABELS && labels_are_right)
            enqueue_set_state(engine, stored, EFFECT_DONE, NULL);
        else if (kind != EFFECT_LABELS && kind != EFFECT_DELETE_COMMENT && kind != EFFECT_EDIT_COMMENT &&
                 kind != EFFECT_DISCARD && kind != EFFECT_LOOK_UP &&
                 is_overtaken(replay, stored, labels_are_right))
            enqueue_set_state(engine, stored, EFFECT_DROPPED,
                              "a backfill found it routed or answered already");
        else
            describe(replay->arena, &stored->effect, left);
    }
}

static void replay_thread(struct engine *engine, const struct history *history, json_object *result)
{
    SCOPED_ARENA(arena);
    const struct event *const thread = &history->thread;
    const int64_t first_event = journal_extent(engine->db).last_event + 1;
    struct replay replay = {engine, arena, history,
                            .thread_key = threads_find(engine->db, thread->repository_id, thread->number)};
    replay.before = load(&replay, arena, NULL).thread;
    engine->observe = observe;
    engine->context = &replay;
    const struct events events = history_events(arena, history, &engine->config->policy, engine->own_login);
    ARRAY_EACH (event, &events)
        if (!is_handed_already(&replay, event))
            take(&replay, event);
    if (replay.before.id)
        take_deletions(&replay);
    list_unclear(&replay, json_put_array(result, "unclear"));
    engine->observe = NULL;
    engine->context = NULL;
    replay.after = load(&replay, arena, NULL).thread;
    json_put_string(result, "thread", journal_thread_name(arena, thread->repository, thread->number));
    strike_out(&replay, first_event, json_put_array(result, "effects"));
}

void backfill_decide(struct engine *engine, const struct histories *histories, bool applies,
                     json_object *threads)
{
    /* An engine of its own keeps a preview's loads, lanes, counts and log lines out of the real one. */
    struct engine preview = *engine;
    preview.woken_lanes = preview.woken_inboxes = (struct texts){0};
    preview.log = (struct decision_log){.lines.arena = engine->arena, .conversation.arena = engine->arena};
    preview.loads = NULL;
    if (!applies)
        db_begin_preview(engine->db);
    ARRAY_EACH (history, histories)
        replay_thread(applies ? engine : &preview, history, json_put_object(threads, NULL));
    if (!applies)
        db_end_preview(engine->db);
}
