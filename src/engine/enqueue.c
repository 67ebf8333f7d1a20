#include "engine/enqueue.h"

#include <string.h>

#include "base/clock.h"
#include "post/comment.h"
#include "routing/handoff/labels.h"

#define GITHUB_LANE "github"
/* GitHub delivers within seconds. What comes later may have been here before. */
#define LATE_DELIVERY MINUTE

const char *enqueue_github_lane(struct arena *arena, const char *owner)
{
    return owner ? text_lower(arena, text_format(arena, GITHUB_LANE ":%s", owner)) : GITHUB_LANE;
}

bool enqueue_is_github_lane(const char *lane)
{
    return text_starts(lane, GITHUB_LANE);
}

const char *enqueue_lane(struct arena *arena, const struct config *config, const char *repository,
                         const struct effect *effect)
{
    const struct effect_type *const type = &effect_types[effect->kind];
    if (effect->kind == EFFECT_CHAT)
        return CHAT_LANE;
    if (!type->uses_github)
        return effect->agent ? text_format(arena, "%s:%s", type->name, effect->agent) : "escalation";
    /* A personal token has one budget for all owners. */
    if (config->github.token)
        return GITHUB_LANE;
    if (effect->kind == EFFECT_DISPATCH)
        repository = policy_agent(&config->policy, effect->agent)->dispatch;
    return enqueue_github_lane(arena, repository_owner(arena, repository));
}

static void wake(struct engine *engine, const struct stored_effect *stored)
{
    if (stored->effect.kind == EFFECT_INBOX)
        engine_wake_inbox(engine, stored->effect.agent);
    else if (effect_state_is_pending(stored->state))
        engine_wake_lane(engine, stored->lane);
}

static void add(struct engine *engine, const char *repository, struct stored_effect added)
{
    SCOPED_ARENA(arena);
    added.lane = added.lane ? added.lane : enqueue_lane(arena, engine->config, repository, &added.effect);
    effects_add(engine->db, &added);
    wake(engine, &added);
}

/* A store that was restored from a backup, or made anew, does not know all that the router has sent. */
static bool may_be_replay(const struct engine *engine, const struct entry *entry)
{
    return (!entry->event.caller || entry->is_rebuilt) &&
           (!text_equal(entry->source, SOURCE_WEBHOOK) || entry->received_at < engine->started_at ||
            entry->received_at - event_post(&entry->event)->updated_at > LATE_DELIVERY);
}

static void log_unsent(struct engine *engine, const char *thread, const struct effect *effect)
{
    SCOPED_ARENA(arena);
    json_object *const details = json_new_object(arena);
    if (effect->add.count)
        json_put_texts(details, "add", &effect->add);
    if (effect->remove.count)
        json_put_texts(details, "remove", &effect->remove);
    /* What is hidden in a comment, or sent to an agent, would drown the rest. */
    if (effect->text && !effect_types[effect->kind].is_notice) {
        const char *const hidden = strstr(effect->text, "\n\n<!-- rj-");
        json_put_string(details, "text",
                        hidden ? text_slice(arena, effect->text, (size_t)(hidden - effect->text))
                               : effect->text);
    }
    struct log_line line =
        log_line(arena, LOG_LEVEL_INFO, "would_send",
                 VALUES("kind", effect_types[effect->kind].name, "thread", thread, "agent", effect->agent));
    log_add_members(&line, details);
    log_hold(&engine->log.lines, &line);
}

static void add_effect(struct engine *engine, const struct step *step, const struct effect *effect)
{
    if (effect->kind == EFFECT_CLOSE || effect->kind == EFFECT_REOPEN)
        effects_drop_unsent(engine->db, step->entry->thread_key,
                            effect->kind == EFFECT_CLOSE ? EFFECT_REOPEN : EFFECT_CLOSE, 0,
                            "a later rule has undone it");
    if (engine->mode == ENGINE_DRY_RUN)
        log_unsent(engine, step->entry->thread, effect);
    add(engine, step->decision->thread.repository.name,
        (struct stored_effect){.effect = *effect,
                               .thread_key = step->entry->thread_key,
                               .event_id = step->entry->id,
                               .uncertain =
                                   effect->kind == EFFECT_COMMENT && may_be_replay(engine, step->entry)});
}

/* A comment that has not left yet only gets its new text. */
static void mend_comment(struct engine *engine, const struct step *step, const struct effect *effect)
{
    const struct thread *const thread = &step->decision->thread;
    struct stored_effect comment =
        effects_by_key(engine->db, step->arena, thread->key, EFFECT_COMMENT, effect->key);
    struct effect mended = *effect;
    if (effect->keeps_text)
        mended.text = comment_amend(step->arena, thread->id, comment.effect.text, effect->text);
    const char *const text = mended.text
                                 ? mended.text
                                 : comment_compose(step->arena, thread->id, effect->key,
                                                   "The post that this was about has been deleted.", NULL);
    if (!comment.id || text_equal(comment.effect.text, text))
        return;
    effects_rewrite(engine->db, thread->key, effect->key, text);
    if (comment.comment_id || comment.attempts || comment.uncertain ||
        comment.created_at < engine->started_at)
        add_effect(engine, step, &mended);
    else if (!effect->text && !effect_state_is_final(comment.state))
        enqueue_set_state(engine, &comment, EFFECT_DROPPED, "its post was deleted");
}

/* The echo may come before the answer to the request, or to a store that has never heard of the comment. */
static void take_echo(struct engine *engine, const struct step *step, struct stored_effect comment)
{
    const struct entry *const entry = step->entry;
    const struct effect effect = {.kind = EFFECT_COMMENT, .key = step->situation->reading->own_effect};
    if (!comment.id) {
        add(engine, entry->event.repository,
            (struct stored_effect){.effect = effect, .thread_key = entry->thread_key, .event_id = entry->id});
        comment = effects_by_key(engine->db, step->arena, entry->thread_key, effect.kind, effect.key);
    }
    enqueue_note_comment(engine, &comment, entry->event.comment.id, entry->event.comment.node_id);
}

static bool follows_from_handoffs(const struct policy *policy, const char *label)
{
    const char *value;
    ARRAY_EACH (rule, &policy->rules)
        if (texts_has(&rule->labels, label) || texts_has(&rule->remove_labels, label))
            return false;
    return labels_parse(policy, label, &value) != LABEL_FOREIGN;
}

/* Whether a recovered echo may be of a request that the store has lost: one from before this start, and from
 * after the last write that the store knew of then. */
static bool may_be_of_lost_write(const struct engine *engine, const struct step *step,
                                 const struct stored_effect *labels)
{
    const int64_t at = step->entry->event.opening.updated_at;
    return step->situation->facts.is_history && at <= engine->started_at &&
           (labels->ended_at >= engine->started_at || at + 2 * SECOND > labels->ended_at);
}

/* GitHub may apply a request whose answer never came after a later one. Only the echo shows that. */
static void undo_late_label(struct engine *engine, const struct step *step,
                            const struct stored_effect *labels)
{
    const struct event *const event = &step->entry->event;
    const bool wanted = texts_has(&step->decision->thread.labels, event->label);
    /* If every request had its answer, this is merely an old echo, and a person may have changed the label
     * since. */
    if ((!labels->uncertain && !may_be_of_lost_write(engine, step, labels)) ||
        !event_is(event, wanted ? EVENT_UNLABELED : EVENT_LABELED) ||
        !follows_from_handoffs(&engine->config->policy, event->label))
        return;
    struct effect undo = effect_folding(EFFECT_LABELS, NULL);
    undo.priority = labels->effect.priority;
    texts_add(step->arena, wanted ? &undo.add : &undo.remove, event->label);
    add_effect(engine, step, &undo);
}

static void withdraw_offers(struct engine *engine, const struct thread *thread, const char *id)
{
    effects_withdraw_offers(engine->db, thread->key, id);
    /* A later notice of the thread may have stood behind the offer. */
    ARRAY_EACH (name, &thread_handoff(thread, id)->agents) {
        const struct agent *const agent = policy_agent(&engine->config->policy, *name);
        if (agent && agent->tokens.count)
            engine_wake_inbox(engine, agent->name);
    }
}

const char *enqueue_checks(struct engine *engine, const struct hint *hint, int64_t *count)
{
    const char *const lane = enqueue_lane(engine->arena, engine->config, hint->repository,
                                          &(struct effect){.kind = EFFECT_LOOK_UP});
    if (engine->mode == ENGINE_LIVE)
        effects_await_checks(engine->db, hint, lane, engine->now + engine->config->policy.checks.settle,
                             count ? count : ARENA_NEW(engine->arena, int64_t));
    return lane;
}

static void add_look_ups(struct engine *engine, const struct step *step)
{
    const struct decision *const decision = step->decision;
    const struct thread *const thread = &decision->thread;
    if (decision->look_up_key)
        add_effect(
            engine, step,
            &(struct effect){EFFECT_LOOK_UP, decision->look_up_key,
                             .priority = event_is(&step->entry->event, EVENT_IDLE) ? RANK_OF_IDLE_RULES
                                         : step->situation->reading->trusted       ? 0
                                                                                   : RANK_OF_STRANGERS,
                             .text = record_print(step->arena, &look_up_request_shape, &decision->look_up)});
    if (decision->look_up_key && decision->look_up.outwaits_lag) {
        struct stored_effect added =
            effects_by_key(engine->db, step->arena, thread->key, EFFECT_LOOK_UP, decision->look_up_key);
        added.due_at = engine->now + engine->config->github.read_lag;
        enqueue_set_state(engine, &added, EFFECT_WAITING, "GitHub's answer could still lag");
    }
    if (decision->reads_checks)
        engine_wake_lane(engine,
                         enqueue_checks(engine,
                                        &(struct hint){thread->repository.name, thread->pull.state.head,
                                                       thread->repository.id},
                                        NULL));
}

void enqueue_decision(struct engine *engine, const struct step *step, const struct stored_effect *echoed)
{
    const struct decision *const decision = step->decision;
    const struct reading *const reading = step->situation->reading;
    const struct thread *const thread = &decision->thread;
    if (!thread->id || engine->mode == ENGINE_SIMULATED)
        return;
    if (reading->own_for_certain)
        take_echo(engine, step, *echoed);
    if (reading->own_action && step->entry->event.label)
        undo_late_label(engine, step, echoed);
    ARRAY_EACH (id, &decision->withdrawn)
        withdraw_offers(engine, thread, *id);
    static const enum effect_kind idle_writes[] = {EFFECT_COMMENT, EFFECT_CLOSE, EFFECT_LOCK};
    for (size_t i = 0; decision->drops_idle_writes && i < COUNT_OF(idle_writes); i++)
        effects_drop_unsent(engine->db, thread->key, idle_writes[i], RANK_OF_IDLE_RULES, CAUSE_NOT_IDLE);

    /* Labels go in first, because a trigger waits for them. */
    ARRAY_EACH (effect, &decision->effects)
        if (effect->kind == EFFECT_LABELS)
            add_effect(engine, step, effect);
    ARRAY_EACH (effect, &decision->effects)
        if (effect->kind == EFFECT_EDIT_COMMENT || effect->kind == EFFECT_DELETE_COMMENT)
            mend_comment(engine, step, effect);
        else if (effect->kind != EFFECT_LABELS)
            add_effect(engine, step, effect);
    add_look_ups(engine, step);

    if (engine->mode == ENGINE_DRY_RUN)
        effects_drop(engine->db, thread->key, false, "it was a dry run");
    else if (thread->gone)
        effects_drop(engine->db, thread->key, true,
                     text_format(step->arena, "the %s is gone", thread->kind->noun));
}

int64_t enqueue_write(struct engine *engine, int64_t thread_key, const char *repository,
                      const struct effect *effect)
{
    SCOPED_ARENA(arena);
    add(engine, repository, (struct stored_effect){.effect = *effect, .thread_key = thread_key});
    struct stored_effect stored = effects_by_key(engine->db, arena, thread_key, effect->kind, effect->key);
    if (engine->mode == ENGINE_DRY_RUN) {
        log_unsent(engine, repository, effect);
        enqueue_set_state(engine, &stored, EFFECT_DROPPED, "it was a dry run");
    }
    return stored.id;
}

void enqueue_release_triggers(struct engine *engine, int64_t thread_key)
{
    SCOPED_ARENA(arena);
    effects_release_triggers(engine->db, thread_key);
    ARRAY_EACH (agent, &engine->config->policy.agents)
        if (agent->trigger)
            engine_wake_lane(engine, enqueue_lane(arena, engine->config, "",
                                                  &(struct effect){EFFECT_TRIGGER, .agent = agent->name}));
}

void enqueue_set_state(struct engine *engine, struct stored_effect *stored, enum effect_state state,
                       const char *cause)
{
    stored->state = state;
    stored->cause = cause;
    effects_save_state(engine->db, stored);
    if (stored->effect.kind == EFFECT_LABELS && !effect_state_is_pending(state))
        enqueue_release_triggers(engine, stored->thread_key);
    wake(engine, stored);
}

void enqueue_deletion(struct engine *engine, const struct stored_effect *comment, const char *node_id)
{
    add(engine, "",
        (struct stored_effect){.effect = {.kind = EFFECT_DELETE_COMMENT, .key = node_id, .text = node_id},
                               .thread_key = comment->thread_key,
                               .event_id = comment->event_id,
                               .lane = comment->lane});
}

void enqueue_note_comment(struct engine *engine, const struct stored_effect *comment, int64_t id,
                          const char *node_id)
{
    const bool is_first = !comment->comment_id || id < comment->comment_id;
    if (is_first)
        effects_set_comment(engine->db, comment, id, node_id);
    if (comment->comment_id && id && id != comment->comment_id)
        enqueue_deletion(engine, comment, is_first ? comment->comment_node_id : node_id);
    /* One that is being sent is settled when its answer comes. */
    if (comment->state != EFFECT_SENDING && comment->state != EFFECT_DONE) {
        struct stored_effect settled = *comment;
        enqueue_set_state(engine, &settled, EFFECT_DONE, NULL);
    }
}
