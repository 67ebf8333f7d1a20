#include "daemon/results.h"

#include <limits.h>

#include "base/digest.h"
#include "daemon/decider.h"
#include "daemon/lane.h"
#include "daemon/outbox.h"
#include "github/client/pacing.h"
#include "post/comment.h"

enum {
    /* A write needs a step to create labels, and another if an id has gone stale. */
    MOST_STEPS = 6,
    /* What is not found after this many attempts, and this many read lags, is really missing. */
    MISSING_ATTEMPTS = 3,
    MISSING_LAGS = 20,
    /* A retry waits at most this part of the time that the effect has been failing, or QUICK_RETRY. */
    AGE_PARTS = 20,
};
#define QUICK_RETRY (5 * SECOND)

static void log_effect(struct round *round, const struct parcel *parcel, enum log_level level,
                       const struct stored_effect *stored)
{
    if (level < round->config->log.level)
        return;
    SCOPED_ARENA(arena);
    json_object *const line = log_begin(arena, level, "effect");
    json_put_number(line, "id", stored->id);
    json_put_string(line, "kind", effect_types[stored->effect.kind].name);
    json_put_string(line, "thread",
                    journal_thread_name(arena, parcel->write.place.repository, parcel->write.number));
    json_put_string(line, "agent", stored->effect.agent);
    json_put_string(line, "state", effect_state_names[stored->state]);
    json_put_string(line, "cause", stored->cause);
    if (stored->state == EFFECT_WAITING)
        json_put_string(line, "retry_in", duration_format(arena, stored->due_at - round->now));
    log_hold(&round->log, line);
}

static int64_t backoff(const struct round *round, const struct parcel *parcel,
                       const struct stored_effect *stored)
{
    const struct outbox_config *const outbox = &round->config->outbox;
    /* An attempt that GitHub did not even see costs nothing, and the next one shows when it is back. */
    const bool was_free = stored->effect.kind <= EFFECT_DISPATCH && !parcel->write.mutated;
    const int64_t by_age = was_free ? 0 : (round->now - stored->first_failed_at) / AGE_PARTS;
    const int64_t most = MIN(outbox->retry_max, MAX(MAX(QUICK_RETRY, outbox->retry_min), by_age));
    const int64_t wait = duration_doubled(outbox->retry_min, stored->attempts, most);
    return wait - wait / 4 * digest_random().bytes[0] / UCHAR_MAX;
}

static bool is_hopeless(const struct round *round, const struct stored_effect *stored, enum github_kind kind)
{
    const int64_t failing_for = round->now - stored->first_failed_at;
    if (kind == GITHUB_MISSING)
        return stored->attempts >= MISSING_ATTEMPTS &&
               failing_for >= MISSING_LAGS * round->config->github.read_lag;
    return kind == GITHUB_REFUSED || failing_for >= round->config->outbox.give_up_after;
}

static enum effect_state after_failure(const struct round *round, const struct parcel *parcel,
                                       const struct item *item, struct stored_effect *stored)
{
    const enum github_kind kind = item->verdict.kind;
    stored->uncertain |= item->stored.uncertain || kind == GITHUB_UNKNOWN;
    if (item->pointless || (stored->superseded && stored->effect.offer))
        return EFFECT_DROPPED;
    /* No attempt has failed: the lane waits, or there was only a search. */
    if (kind == GITHUB_WAIT || (kind == GITHUB_AGAIN && parcel->write.only_searches)) {
        stored->attempts--;
        return EFFECT_READY;
    }
    if (kind == GITHUB_AGAIN && stored->attempts < MOST_STEPS)
        return EFFECT_READY;
    if (!stored->first_failed_at)
        stored->first_failed_at = round->now;
    if (is_hopeless(round, stored, kind)) {
        if (stored->superseded)
            return EFFECT_READY;
        return kind == GITHUB_MISSING && stored->effect.kind == EFFECT_DELETE_COMMENT ? EFFECT_DONE
                                                                                      : EFFECT_PARKED;
    }
    const int64_t read_lag = kind == GITHUB_UNKNOWN ? round->config->github.read_lag : 0;
    stored->due_at = round->now + MAX(backoff(round, parcel, stored), read_lag);
    return EFFECT_WAITING;
}

/* For an effect that failed, or that something has happened to while it was under way. */
static void settle(struct round *round, const struct parcel *parcel, const struct item *item)
{
    SCOPED_ARENA(arena);
    struct stored_effect stored = effects_by_id(round->db, arena, item->stored.id);
    const bool done = item->verdict.kind == GITHUB_DONE;
    if (stored.id && done && stored.effect.kind == EFFECT_COMMENT)
        outbox_comment_stands(round, &stored, item->comment.id, item->comment.node_id);
    if (stored.state != EFFECT_SENDING || stored.owner != parcel->owner)
        return;
    if (done && stored.superseded && effect_types[stored.effect.kind].folds) {
        stored.attempts = stored.first_failed_at = 0;
        outbox_set_state(round, &stored, EFFECT_READY, NULL);
    } else if (done || stored.comment_id) {
        outbox_set_state(round, &stored, EFFECT_DONE, NULL);
    } else {
        const enum effect_state state = after_failure(round, parcel, item, &stored);
        outbox_set_state(round, &stored, state,
                         redact_text(arena, round->config->policy.redactor, item->verdict.cause));
    }
    /* Only the first failure is news. */
    const bool warns = stored.state == EFFECT_PARKED ||
                       (stored.state == EFFECT_WAITING && stored.first_failed_at == round->now);
    log_effect(round, parcel, warns ? LOG_LEVEL_WARNING : LOG_LEVEL_DEBUG, &stored);
}

/* Its webhook, whenever that comes, is only an echo. */
static void route_creation(struct round *round, const struct parcel *parcel,
                           const struct stored_effect *stored)
{
    SCOPED_ARENA(arena);
    struct event event = parcel->write.created;
    event.caller = stored->effect.agent;
    event.opening.body = comment_without_marker(arena, event.opening.body);
    decider_take(round, arena, &event, SOURCE_TOOL);
    outbox_credit_last_event(round, event.opening.id, stored->id);
}

static void record_item(struct round *round, const struct parcel *parcel, const struct item *item)
{
    struct stored_effect stored = item->stored;
    if (stored.effect.kind == EFFECT_CREATE && item->verdict.kind == GITHUB_DONE)
        route_creation(round, parcel, &stored);
    ARRAY_EACH (copy, &item->comment.copies)
        outbox_delete_copy(round, &stored, *copy);
    if (item->verdict.kind != GITHUB_DONE ||
        !db_change(round->db, "finish_effect",
                   VALUES(stored.id, parcel->owner, round->now, item->comment.id, item->comment.node_id))) {
        settle(round, parcel, item);
        return;
    }
    if (stored.effect.kind == EFFECT_LABELS)
        outbox_release_triggers(round, stored.thread_id);
    stored.state = EFFECT_DONE;
    log_effect(round, parcel, LOG_LEVEL_DEBUG, &stored);
}

static void block(struct round *round, struct lane *lane, const struct github_verdict *limit)
{
    struct lane_state *const state = &lane->state;
    const struct config *const config = round->config;
    const bool is_new = state->blocked_until <= round->now;
    const bool throttled = limit->wait || text_starts(limit->cause, "rate limited");
    state->blocks += is_new;
    state->throttled = throttled || (!is_new && state->throttled);
    const int64_t own_wait = pacing_limit_wait(config->github.limit_wait, state->blocks);
    const int64_t wait = limit->wait ? limit->wait
                         : throttled ? own_wait
                                     : MIN(own_wait, config->outbox.retry_max);
    state->blocked_until = MAX(state->blocked_until, round->now + wait);
    lane->cause = text_copy(round->arena, text_or(limit->cause, "GitHub's rate limit is used up"));
    if (!is_new)
        return;
    json_object *const line = log_begin(round->arena, LOG_LEVEL_WARNING, "lane_waits");
    json_put_string(line, "lane", lane->name);
    json_put_string(line, "wait", duration_format(round->arena, wait));
    json_put_string(line, "cause", lane->cause);
    log_hold(&round->log, line);
}

static void update_lane(struct round *round, const struct parcel *parcel)
{
    struct lane *const lane = lane_touch(round, parcel->lane);
    const struct github_verdict *const limit = &parcel->write.limit;
    const struct github_verdict *const first = &parcel->items.items->verdict;
    if (parcel->write.mutated)
        lane_count_mutation(round, lane, parcel->write.comments_sent);
    lane->state.failing = true;
    ARRAY_EACH (item, &parcel->items)
        lane->state.failing &= item->verdict.kind == GITHUB_RETRY || item->verdict.kind == GITHUB_UNKNOWN;
    if (limit->kind == GITHUB_WAIT || limit->wait) {
        block(round, lane, limit);
    } else if (lane->state.blocked_until <= round->now) {
        lane->state.blocks = 0;
        lane->cause = lane->state.failing ? text_copy(round->arena, first->cause) : NULL;
    }
}

void results_record(struct round *round, const struct parcel *parcel)
{
    update_lane(round, parcel);
    ARRAY_EACH (item, &parcel->items)
        record_item(round, parcel, item);
}
