#include "outbox/results.h"

#include <limits.h>

#include "base/clock.h"
#include "base/digest.h"
#include "engine/batch.h"
#include "engine/enqueue.h"
#include "engine/look_ups.h"
#include "engine/tool_posts.h"
#include "github/client/pacing.h"
#include "store/echoes.h"

enum {
    /* A write needs a step to create labels, and another if an id has gone stale. */
    MOST_STEPS = 6,
    /* What is not found after this many attempts, and this many read lags, is really missing. The waits
     * between the attempts double, so that they outlast a lag even if the clock jumps ahead. */
    MISSING_ATTEMPTS = 5,
    MISSING_LAGS = 20,
    /* A retry waits at most this part of the time that the effect has been failing, or QUICK_RETRY. */
    AGE_PARTS = 20,
    /* Checks that are still running are read so often. Each CI event starts the count anew. */
    CHECKS_READS = 5,
};
#define QUICK_RETRY (5 * SECOND)

static void log_effect(struct engine *engine, const struct send_batch *batch, const struct send_item *item,
                       enum log_level level, const struct stored_effect *stored)
{
    /* A chat message tells of several threads. */
    const char *const thread =
        item->parts.number
            ? journal_thread_name(engine->arena, item->parts.repository.name, item->parts.number)
            : journal_thread_name(engine->arena, batch->write.place.repository, batch->write.number);
    const char *const retry_in =
        stored->state == EFFECT_WAITING ? duration_format(engine->arena, stored->due_at - engine->now) : NULL;
    engine_log(engine, level, "effect",
               VALUES("id", stored->id, "kind", effect_types[stored->effect.kind].name, "thread", thread,
                      "agent", stored->effect.agent, "state", effect_state_names[stored->state], "cause",
                      stored->cause, "retry_in", retry_in));
}

static int64_t backoff(const struct engine *engine, const struct send_batch *batch,
                       const struct stored_effect *stored)
{
    const struct outbox_config *const outbox = &engine->config->outbox;
    /* An attempt that GitHub did not even see costs nothing, and the next one shows when it is back. */
    const bool was_free = effect_types[stored->effect.kind].uses_github && !batch->write.mutated;
    const int64_t by_age = was_free ? 0 : (engine->now - stored->first_failed_at) / AGE_PARTS;
    const int64_t most = MIN(outbox->retry_max, MAX(MAX(QUICK_RETRY, outbox->retry_min), by_age));
    const int64_t wait = duration_doubled(outbox->retry_min, stored->attempts, most);
    return wait - wait / 4 * digest_random().bytes[0] / UCHAR_MAX;
}

static bool is_hopeless(const struct engine *engine, const struct stored_effect *stored,
                        enum github_kind kind)
{
    const int64_t failing_for = engine->now - stored->first_failed_at;
    if (kind == GITHUB_MISSING)
        return stored->attempts >= MISSING_ATTEMPTS &&
               failing_for >= MISSING_LAGS * engine->config->github.read_lag;
    return kind == GITHUB_REFUSED || failing_for >= engine->config->outbox.give_up_after;
}

/* As a handoff does, a notice waits a while for an agent that the configuration has lost. */
static bool awaits_agent(const struct engine *engine, const struct stored_effect *stored)
{
    const struct policy *const policy = &engine->config->policy;
    return stored->effect.agent && !policy_agent(policy, stored->effect.agent) &&
           (!stored->first_failed_at || engine->now - stored->first_failed_at < policy_grace(policy));
}

static enum effect_state after_failure(const struct engine *engine, const struct send_batch *batch,
                                       const struct send_item *item, enum github_kind kind,
                                       struct stored_effect *stored)
{
    stored->uncertain |= item->stored.uncertain || kind == GITHUB_UNKNOWN;
    if ((item->has_no_receiver && !awaits_agent(engine, stored)) ||
        (stored->superseded && stored->effect.offer))
        return EFFECT_DROPPED;
    kind = item->has_no_receiver ? GITHUB_RETRY : kind;
    /* No attempt has failed: the lane waits, or there was only a search. */
    if (kind == GITHUB_WAIT || (kind == GITHUB_AGAIN && batch->write.only_searches)) {
        stored->attempts--;
        return EFFECT_READY;
    }
    if (kind == GITHUB_AGAIN && stored->attempts < MOST_STEPS)
        return EFFECT_READY;
    if (!stored->first_failed_at)
        stored->first_failed_at = engine->now;
    if (is_hopeless(engine, stored, kind)) {
        if (stored->superseded)
            return EFFECT_READY;
        /* A thread that was deleted unnoticed needs no idle rule, and no operator. */
        if (kind == GITHUB_MISSING && stored->effect.kind == EFFECT_LOOK_UP &&
            stored->effect.priority == RANK_OF_IDLE_RULES)
            return EFFECT_DROPPED;
        const bool is_of_comment =
            stored->effect.kind == EFFECT_DELETE_COMMENT || stored->effect.kind == EFFECT_EDIT_COMMENT;
        return kind == GITHUB_MISSING && is_of_comment ? EFFECT_DONE : EFFECT_PARKED;
    }
    const int64_t read_lag = engine->config->github.read_lag;
    const int64_t least = kind == GITHUB_UNKNOWN ? read_lag
                          : kind == GITHUB_MISSING
                              ? duration_doubled(read_lag, stored->attempts, MISSING_LAGS * read_lag / 2)
                              : 0;
    stored->due_at = engine->now + MAX(backoff(engine, batch, stored), least);
    return EFFECT_WAITING;
}

/* For an effect that failed, or that something has happened to while it was under way. */
static void settle(struct engine *engine, const struct send_batch *batch, const struct send_item *item,
                   const struct write_part *part)
{
    SCOPED_ARENA(arena);
    struct stored_effect stored = effects_by_id(engine->db, arena, item->stored.id);
    const bool done = part->verdict.kind == GITHUB_DONE;
    if (stored.id && done && stored.effect.kind == EFFECT_COMMENT)
        enqueue_note_comment(engine, &stored, part->comment.id, part->comment.node_id);
    if (stored.state != EFFECT_SENDING || stored.owner != item->stored.owner)
        return;
    if (done && stored.effect.kind == EFFECT_LOOK_UP && (stored.superseded || item->is_unsettled)) {
        const int64_t wait =
            duration_doubled(engine->config->policy.checks.settle, stored.attempts + 1, HOUR);
        stored.due_at = stored.superseded ? stored.due_at : engine->now + wait;
        enqueue_set_state(engine, &stored, EFFECT_WAITING, "the checks have yet to settle");
    } else if (done && stored.superseded && effect_types[stored.effect.kind].folds) {
        stored.attempts = stored.first_failed_at = 0;
        enqueue_set_state(engine, &stored, EFFECT_READY, NULL);
    } else if (done || stored.comment_id) {
        enqueue_set_state(engine, &stored, EFFECT_DONE, NULL);
    } else {
        const enum effect_state state = after_failure(engine, batch, item, part->verdict.kind, &stored);
        enqueue_set_state(engine, &stored, state,
                          redact_text(arena, engine->config->policy.redactor, part->verdict.cause));
    }
    /* Only the first failure is news. */
    const bool warns = stored.state == EFFECT_PARKED ||
                       (stored.state == EFFECT_WAITING && stored.first_failed_at == engine->now);
    log_effect(engine, batch, item, warns ? LOG_LEVEL_WARNING : LOG_LEVEL_DEBUG, &stored);
}

/* Its webhook may have come first. */
static void route_creation(struct engine *engine, const struct send_batch *batch, int64_t id)
{
    SCOPED_ARENA(arena);
    const struct stored_effect creation = effects_by_id(engine->db, arena, id);
    const struct tool_events events =
        tool_posts_note_creation(engine, arena, &creation, batch->write.created);
    ARRAY_EACH (event, &events) {
        struct entry entry = {*event, .source = SOURCE_TOOL};
        batch_take(engine, arena, &entry);
        if (event == events.items)
            effects_set_event(engine->db, id, entry.id);
    }
}

static void block(struct engine *engine, struct lane *lane, const struct github_verdict *limit)
{
    const struct config *const config = engine->config;
    const bool is_new = lane->blocked_until <= engine->now;
    const bool throttled = limit->wait || text_starts(limit->cause, "rate limited");
    lane->blocks += is_new;
    lane->throttled = throttled || (!is_new && lane->throttled);
    const int64_t own_wait = pacing_limit_wait(config->github.limit_wait, lane->blocks);
    const int64_t wait = limit->wait ? limit->wait
                         : throttled ? own_wait
                                     : MIN(own_wait, config->outbox.retry_max);
    lane->blocked_until = MAX(lane->blocked_until, engine->now + wait);
    lane->cause = text_copy(engine->arena, text_or(limit->cause, "GitHub's rate limit is used up"));
    if (is_new)
        engine_log(
            engine, LOG_LEVEL_WARNING, "lane_waits",
            VALUES("lane", lane->name, "wait", duration_format(engine->arena, wait), "cause", lane->cause));
}

static void update_lane(struct scheduler *scheduler, const struct send_batch *batch)
{
    struct engine *const engine = scheduler->engine;
    struct lane *const lane = scheduler_lane(scheduler, batch->lane);
    const struct thread_write *const write = &batch->write;
    if (write->mutated)
        scheduler_count_mutation(scheduler, lane, write->comments_sent);
    if (text_equal(lane->name, CHAT_LANE) && write->parts.items->verdict.kind == GITHUB_DONE)
        lane->last_mutation_at = engine->now;
    lane->failing = true;
    ARRAY_EACH (part, &write->parts)
        lane->failing &= part->verdict.kind == GITHUB_RETRY || part->verdict.kind == GITHUB_UNKNOWN;
    if (write->limit.kind == GITHUB_WAIT || write->limit.wait) {
        block(engine, lane, &write->limit);
    } else if (lane->blocked_until <= engine->now) {
        lane->blocks = 0;
        lane->cause = lane->failing ? text_copy(engine->arena, write->parts.items->verdict.cause) : NULL;
    }
}

static void record_echoes(struct transaction *tx, const struct send_batch *batch)
{
    const struct thread_write *const write = &batch->write;
    ARRAY_EACH (echo, &write->echoes) {
        const char *const webhook =
            write->kind->posts[echo->comment_id ? POST_COMMENT : POST_OPENING].webhook;
        echoes_add(tx->db, &(struct echo){{write->place.id, webhook, echo->action},
                                          batch->items.items->stored.thread_key,
                                          echo->comment_id,
                                          echo->label,
                                          tx->now - (clock_steady() - write->began)});
    }
}

void results_record(struct transaction *tx, void *context)
{
    const struct send_batch *const batch = context;
    update_lane(tx->scheduler, batch);
    record_echoes(tx, batch);
    ARRAY_EACH (item, &batch->items) {
        const struct write_part *const part = &batch->write.parts.items[item - batch->items.items];
        item->finished = 0;
        if (part->verdict.kind == GITHUB_DONE && item->stored.effect.kind == EFFECT_CREATE)
            route_creation(tx->engine, batch, item->stored.id);
        if (part->verdict.kind == GITHUB_DONE && item->stored.effect.kind == EFFECT_LOOK_UP) {
            const struct look_up *const answer = &batch->look_up;
            const bool is_of_head = look_ups_take(tx->engine, item->stored.thread_key, &answer->request,
                                                  answer->events.items, answer->events.count);
            item->is_unsettled =
                (!is_of_head || answer->checks_are_pending) && item->stored.attempts + 1 < CHECKS_READS;
        }
        if (part->strays.count) {
            struct stored_effect mending = item->stored;
            mending.effect.add = (struct texts){0};
            mending.effect.remove = part->strays;
            effects_add(tx->db, &mending);
        }
        ARRAY_EACH (copy, &part->comment.copies)
            enqueue_deletion(tx->engine, &item->stored, *copy);
        if (part->verdict.kind == GITHUB_DONE && !item->is_unsettled)
            effects_finish(tx->db, &item->stored, part->comment.id, part->comment.node_id, &item->finished);
    }
}

void results_settle(struct transaction *tx, void *context)
{
    const struct send_batch *const batch = context;
    ARRAY_EACH (item, &batch->items) {
        struct stored_effect done = item->stored;
        done.state = EFFECT_DONE;
        done.cause = NULL;
        if (item->finished && done.effect.kind == EFFECT_LABELS)
            enqueue_release_triggers(tx->engine, done.thread_key);
        if (item->finished)
            log_effect(tx->engine, batch, item, LOG_LEVEL_DEBUG, &done);
        else
            settle(tx->engine, batch, item, &batch->write.parts.items[item - batch->items.items]);
    }
}
