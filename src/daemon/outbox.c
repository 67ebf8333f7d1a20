#include "daemon/outbox.h"

#include <string.h>

#include "base/clock.h"
#include "daemon/inbox.h"
#include "daemon/lane.h"
#include "daemon/state.h"
#include "routing/handoff/labels.h"

/* GitHub delivers within seconds. What comes later may have been here before. */
#define LATE_DELIVERY MINUTE

static void add(struct round *round, const struct stored_effect *added)
{
    effects_add(round->db, added, round->now);
    if (added->effect.kind != EFFECT_INBOX)
        lane_touch(round, added->lane);
    else
        inbox_announce(round, added->effect.agent);
}

/* A store that was restored from a backup, or made anew, does not know all that the router has sent. */
static bool may_be_replay(const struct round *round, const struct entry *entry, const struct event *event)
{
    if (event->caller)
        return false;
    const int64_t posted_at = event_post(event)->updated_at;
    return !text_equal(entry->source, SOURCE_WEBHOOK) || entry->received_at < round->daemon->started_at ||
           entry->received_at - posted_at > LATE_DELIVERY;
}

static bool labels_are_pending(struct round *round, struct arena *arena, int64_t thread_id)
{
    const struct stored_effect labels =
        effects_by_key(round->db, arena, thread_id, EFFECT_LABELS, effect_types[EFFECT_LABELS].name);
    return labels.id && labels.state < EFFECT_PARKED;
}

static void log_unsent(struct round *round, const struct entry *entry, const struct effect *effect)
{
    SCOPED_ARENA(arena);
    json_object *const line = log_begin(arena, LOG_LEVEL_INFO, "would_send");
    json_put_string(line, "kind", effect_types[effect->kind].name);
    json_put_string(line, "thread", entry->thread);
    json_put_string(line, "agent", effect->agent);
    if (effect->add.count)
        json_put_texts(line, "add", &effect->add);
    if (effect->remove.count)
        json_put_texts(line, "remove", &effect->remove);
    /* What is hidden in a comment, or sent to an agent, would drown the rest. */
    if (effect->text && !effect_types[effect->kind].is_notice) {
        const char *const hidden = strstr(effect->text, "\n\n<!-- rj-");
        json_put_string(line, "text",
                        hidden ? text_slice(arena, effect->text, (size_t)(hidden - effect->text))
                               : effect->text);
    }
    log_hold(&round->log, line);
}

static void add_effect(struct round *round, const struct entry *entry, const struct event *event,
                       const struct thread *thread, const struct effect *effect)
{
    SCOPED_ARENA(arena);
    if (round->daemon->dry_run)
        log_unsent(round, entry, effect);
    const bool held = effect->kind == EFFECT_TRIGGER && labels_are_pending(round, arena, thread->id);
    add(round, &(struct stored_effect){
                   .effect = *effect,
                   .thread_id = thread->id,
                   .event_id = entry->id,
                   .lane = lane_name(arena, round->config, thread->repository, effect),
                   .state = held ? EFFECT_HELD : EFFECT_READY,
                   .uncertain = effect->kind == EFFECT_COMMENT && may_be_replay(round, entry, event),
               });
}

/* The echo may come before the answer to the request, or to a store that has never heard of the comment. */
static void take_echo(struct round *round, const struct entry *entry, const struct situation *situation)
{
    SCOPED_ARENA(arena);
    const struct event *const event = situation->event;
    const struct effect effect = {.kind = EFFECT_COMMENT, .key = situation->reading->own_effect};
    struct stored_effect comment =
        effects_by_key(round->db, arena, entry->thread_id, effect.kind, effect.key);
    if (!comment.id) {
        effects_add(
            round->db,
            &(struct stored_effect){.effect = effect,
                                    .thread_id = entry->thread_id,
                                    .event_id = entry->id,
                                    .lane = lane_name(arena, round->config, event->repository, &effect)},
            round->now);
        comment = effects_by_key(round->db, arena, entry->thread_id, effect.kind, effect.key);
    }
    outbox_comment_stands(round, &comment, event->comment.id, event->comment.node_id);
}

static bool follows_from_handoffs(const struct policy *policy, const char *label)
{
    const char *value;
    ARRAY_EACH (rule, &policy->rules)
        if (texts_has(&rule->labels, label) || texts_has(&rule->remove_labels, label))
            return false;
    return labels_parse(policy, label, &value) != LABEL_FOREIGN;
}

/* GitHub may apply a request whose answer never came after a later one. Only the echo shows that. */
static void undo_late_label(struct round *round, const struct entry *entry, const struct event *event,
                            const struct thread *thread)
{
    SCOPED_ARENA(arena);
    const bool wanted = texts_has(&thread->labels, event->label);
    if (!event_is(event, wanted ? EVENT_UNLABELED : EVENT_LABELED) ||
        !follows_from_handoffs(&round->config->policy, event->label))
        return;
    struct effect undo = {.kind = EFFECT_LABELS, .key = effect_types[EFFECT_LABELS].name};
    const struct stored_effect labels = effects_by_key(round->db, arena, thread->id, undo.kind, undo.key);
    /* If every request had its answer, this is merely an old echo. */
    if (!labels.uncertain)
        return;
    undo.priority = labels.effect.priority;
    texts_add(arena, wanted ? &undo.add : &undo.remove, event->label);
    add_effect(round, entry, event, thread, &undo);
}

void outbox_follow(struct round *round, const struct entry *entry, const struct situation *situation,
                   const struct decision *decision)
{
    const struct thread *const thread = &decision->thread;
    const struct event *const event = situation->event;
    if (!thread->id)
        return;
    if (situation->reading->own_for_certain)
        take_echo(round, entry, situation);
    if (situation->reading->own_action && event->label)
        undo_late_label(round, entry, event, thread);
    ARRAY_EACH (handoff, &decision->withdrawn)
        db_change(round->db, "withdraw_offers", VALUES(thread->id, *handoff, round->now));
    if (decision->withdrawn.count)
        inbox_announce_thread(round, thread->id);

    /* Labels go in first, because a trigger waits for them. */
    ARRAY_EACH (effect, &decision->effects)
        if (effect->kind == EFFECT_LABELS)
            add_effect(round, entry, event, thread, effect);
    ARRAY_EACH (effect, &decision->effects)
        if (effect->kind != EFFECT_LABELS)
            add_effect(round, entry, event, thread, effect);

    if (round->daemon->dry_run)
        db_change(round->db, "drop_effects_of_thread", VALUES(thread->id, round->now, "it was a dry run"));
    else if (thread->gone)
        db_change(round->db, "drop_writes", VALUES(thread->id, round->now, "the discussion is gone"));
}

int64_t outbox_add_write(struct round *round, int64_t thread_id, const char *repository,
                         const struct effect *effect)
{
    SCOPED_ARENA(arena);
    add(round, &(struct stored_effect){.effect = *effect,
                                       .thread_id = thread_id,
                                       .lane = lane_name(arena, round->config, repository, effect)});
    struct stored_effect stored = effects_by_key(round->db, arena, thread_id, effect->kind, effect->key);
    if (round->daemon->dry_run) {
        log_unsent(round, &(struct entry){.thread = repository}, effect);
        outbox_set_state(round, &stored, EFFECT_DROPPED, "it was a dry run");
    }
    return stored.id;
}

void outbox_credit_last_event(struct round *round, int64_t thread_id, int64_t effect_id)
{
    db_change(round->db, "set_event_of_effect",
              VALUES(effect_id, db_number(round->db, "last_event_of_thread", VALUES(thread_id))));
}

void outbox_release_triggers(struct round *round, int64_t thread_id)
{
    const struct rows held = db_query(round->db, round->arena, "held_triggers", VALUES(thread_id));
    ARRAY_EACH (trigger, &held) {
        db_change(round->db, "release_trigger", VALUES(row_number(trigger, "id")));
        lane_touch(round, row_text(trigger, "lane"));
    }
}

void outbox_set_state(struct round *round, struct stored_effect *stored, enum effect_state state,
                      const char *cause)
{
    stored->state = state;
    stored->cause = cause;
    effects_save_state(round->db, stored, round->now);
    if (stored->effect.kind == EFFECT_LABELS && state >= EFFECT_PARKED)
        outbox_release_triggers(round, stored->thread_id);
    if (stored->effect.kind == EFFECT_INBOX)
        inbox_announce(round, stored->effect.agent);
    else if (state < EFFECT_PARKED)
        lane_touch(round, stored->lane);
}

void outbox_delete_copy(struct round *round, const struct stored_effect *comment, const char *node_id)
{
    add(round, &(struct stored_effect){
                   .effect = {.kind = EFFECT_DELETE_COMMENT, .key = node_id, .text = node_id},
                   .thread_id = comment->thread_id,
                   .event_id = comment->event_id,
                   .lane = comment->lane,
               });
}

void outbox_comment_stands(struct round *round, const struct stored_effect *comment, int64_t id,
                           const char *node_id)
{
    const bool is_first = !comment->comment_id || id < comment->comment_id;
    if (is_first)
        db_change(round->db, "set_comment", VALUES(comment->id, id, node_id));
    if (comment->comment_id && id && id != comment->comment_id)
        outbox_delete_copy(round, comment, is_first ? comment->comment_node_id : node_id);
    /* One that is being sent is settled when its answer comes. */
    if (comment->state != EFFECT_SENDING && comment->state != EFFECT_DONE) {
        struct stored_effect settled = *comment;
        outbox_set_state(round, &settled, EFFECT_DONE, NULL);
    }
}
