#include "daemon/lanes.h"

#include <stdlib.h>

#include "daemon/lane.h"
#include "daemon/outbox.h"
#include "daemon/parcel.h"
#include "daemon/state.h"
#include "github/client/pacing.h"

enum {
    LANES_PER_ROUND = 256,
    /* These bound a round's work, whatever the backlog. */
    PROMOTIONS_PER_VISIT = 1024,
    CANDIDATES_PER_VISIT = 4096,
    COMMENTS_PER_WRITE = 10,
};

struct visit {
    struct round *round;
    struct arena *arena;
    struct lane *lane;
    int64_t concurrency;
    int64_t slots;       /* for more parcels */
    int64_t comments;    /* that there is room for */
    int64_t comment_at;  /* when there is room for one */
    ARRAY(int64_t) busy; /* the threads that have a parcel under way */
};

static void wake_at(const struct visit *visit, int64_t time)
{
    visit->lane->state.wake_at = MIN(visit->lane->state.wake_at, time);
}

static bool is_busy(const struct visit *visit, int64_t thread_id)
{
    ARRAY_EACH (busy, &visit->busy)
        if (*busy == thread_id)
            return true;
    return false;
}

static void occupy(struct visit *visit, int64_t thread_id)
{
    *ARRAY_ADD(visit->arena, &visit->busy) = thread_id;
    visit->slots--;
}

/* Its sender ended between sending it and recording the answer. */
static void reclaim(const struct visit *visit, int64_t id)
{
    struct round *const round = visit->round;
    struct stored_effect orphan = effects_by_id(round->db, visit->arena, id);
    const bool is_comment = orphan.effect.kind == EFFECT_COMMENT || orphan.effect.kind == EFFECT_CREATE;
    lane_count_mutation(round, visit->lane, is_comment);
    orphan.uncertain = true;
    orphan.due_at = round->now + (lane_is_github(visit->lane) ? round->config->github.read_lag : 0);
    if (orphan.comment_id)
        outbox_set_state(round, &orphan, EFFECT_DONE, NULL);
    else if (orphan.superseded && orphan.effect.offer)
        outbox_set_state(round, &orphan, EFFECT_DROPPED, orphan.cause);
    else
        outbox_set_state(round, &orphan, EFFECT_WAITING, "the router stopped while it was being sent");
}

static void count_busy(struct visit *visit)
{
    const struct rows sending =
        db_query(visit->round->db, visit->arena, "sending_effects", VALUES(visit->lane->name));
    ARRAY_EACH (row, &sending) {
        if (!row_number(row, "owner_lives"))
            reclaim(visit, row_number(row, "id"));
        else if (!is_busy(visit, row_number(row, "thread_id")))
            occupy(visit, row_number(row, "thread_id"));
    }
}

static struct row first_in(const struct visit *visit, enum effect_state state)
{
    return db_first(visit->round->db, visit->arena, "first_due",
                    VALUES(visit->lane->name, effect_state_names[state]));
}

static void promote(const struct visit *visit, enum effect_state state, int64_t most)
{
    db_change(visit->round->db, "promote_effects",
              VALUES(visit->lane->name, effect_state_names[state], visit->round->now, most));
}

/* Finding out whether a comment was posted is a read, so it need not wait its turn among paced writes. */
static bool search_ahead(struct visit *visit)
{
    struct round *const round = visit->round;
    if (!lane_is_paced(visit->lane, round->config))
        return false;
    const int64_t id =
        db_number(round->db, "next_unsettled", VALUES(visit->lane->name, round->now, PROMOTIONS_PER_VISIT));
    if (!id)
        return false;
    const struct stored_effect comment = effects_by_id(round->db, visit->arena, id);
    struct parcel *const parcel = parcel_new(round, visit->lane->name, comment.thread_id);
    parcel->write.only_searches = true;
    parcel_claim(round, parcel, &comment);
    occupy(visit, comment.thread_id);
    return true;
}

/* A destination that is down is probed with a few retries at a time, not with its whole backlog. */
static void promote_retries(struct visit *visit)
{
    struct lane_state *const state = &visit->lane->state;
    const int64_t now = visit->round->now;
    struct row first = first_in(visit, EFFECT_WAITING);
    if (first.found && row_number(&first, "due_at") <= now && (!state->failing || state->retry_at <= now)) {
        state->retry_at = now + visit->round->config->outbox.retry_min;
        if (search_ahead(visit))
            return;
        promote(visit, EFFECT_WAITING, state->failing ? visit->concurrency : PROMOTIONS_PER_VISIT);
        first = first_in(visit, EFFECT_WAITING);
    }
    if (first.found)
        wake_at(visit, MAX(row_number(&first, "due_at"), state->failing ? state->retry_at : 0));
}

static struct pacing_window window(const struct visit *visit, int64_t length, int64_t limit)
{
    const struct row usage = db_first(visit->round->db, visit->arena, "recent_usage",
                                      VALUES(visit->lane->name, visit->round->now - length, limit));
    return (struct pacing_window){row_number(&usage, "count"), row_number(&usage, "oldest")};
}

/* Says whether a request may go now. */
static bool pace(struct visit *visit)
{
    const struct github_config *const github = &visit->round->config->github;
    const struct pacing_settings settings = {github->mutation_gap, github->comments_per_minute,
                                             github->comments_per_hour};
    const struct pacing_history history = {
        .last_mutation = MIN(visit->lane->state.last_mutation_at, visit->round->now),
        .minute = window(visit, MINUTE, settings.comments_per_minute),
        .hour = window(visit, HOUR, settings.comments_per_hour),
    };
    const struct pacing_allowance allowance = pacing_allow(&settings, &history, visit->round->now);
    visit->comments = allowance.comments;
    visit->comment_at = allowance.comment_at;
    if (allowance.mutation_at <= visit->round->now)
        return true;
    wake_at(visit, allowance.mutation_at);
    return false;
}

static void hold_for_pacing(const struct visit *visit, struct stored_effect *stored)
{
    outbox_set_state(visit->round, stored, EFFECT_PACED, "GitHub's limit on comments is reached");
    wake_at(visit, visit->comment_at);
}

static bool is_write(const struct row *effect)
{
    return effect_kind_named(row_text(effect, "kind")) < EFFECT_CREATE;
}

static int compare_ids(const void *a, const void *b)
{
    const int64_t first = row_number(a, "id"), second = row_number(b, "id");
    return (first > second) - (first < second);
}

static void send_writes(struct visit *visit, int64_t thread_id)
{
    struct round *const round = visit->round;
    const struct rows rows = db_query(round->db, visit->arena, "ready_of_thread", VALUES(thread_id));
    if (rows.count)
        qsort(rows.items, rows.count, sizeof *rows.items, compare_ids);
    struct parcel *parcel = NULL;
    int64_t comments = 0;
    ARRAY_EACH (row, &rows) {
        if (!is_write(row))
            continue;
        struct stored_effect write = effects_read(visit->arena, row);
        const bool is_comment = write.effect.kind == EFFECT_COMMENT;
        if (is_comment && !visit->comments) {
            hold_for_pacing(visit, &write);
        } else if (!is_comment || comments < MIN(visit->comments, COMMENTS_PER_WRITE)) {
            comments += is_comment;
            parcel = parcel ? parcel : parcel_new(round, visit->lane->name, thread_id);
            parcel_claim(round, parcel, &write);
        }
    }
    if (parcel)
        occupy(visit, thread_id);
}

/* A notice, or a new discussion. */
static void send_alone(struct visit *visit, int64_t id)
{
    struct round *const round = visit->round;
    struct stored_effect stored = effects_by_id(round->db, visit->arena, id);
    if (stored.effect.kind == EFFECT_CREATE && !visit->comments) {
        hold_for_pacing(visit, &stored);
        return;
    }
    parcel_claim(round, parcel_new(round, visit->lane->name, stored.thread_id), &stored);
    occupy(visit, stored.thread_id);
}

static void fill_slots(struct visit *visit)
{
    /* Effects of busy threads may stand in the way, so it looks further until it has seen all. */
    for (int64_t limit = 4 * visit->slots; visit->slots > 0; limit *= 4) {
        const struct rows ready =
            db_query(visit->round->db, visit->arena, "ready_effects", VALUES(visit->lane->name, limit));
        ARRAY_EACH (row, &ready) {
            if (visit->slots <= 0 || is_busy(visit, row_number(row, "thread_id")))
                continue;
            if (is_write(row))
                send_writes(visit, row_number(row, "thread_id"));
            else
                send_alone(visit, row_number(row, "id"));
        }
        if ((int64_t)ready.count < limit)
            return;
        if (limit >= CANDIDATES_PER_VISIT) {
            wake_at(visit, visit->round->now + 1);
            return;
        }
    }
}

static void serve(struct round *round, struct lane *lane)
{
    SCOPED_ARENA(arena);
    const struct config *const config = round->config;
    const bool paced = lane_is_paced(lane, config);
    struct visit visit = {round, arena, lane, .comments = UNLIMITED};
    visit.slots = visit.concurrency = paced                  ? 1
                                      : lane_is_github(lane) ? config->github.concurrency
                                                             : config->outbox.push_concurrency;
    lane->state.wake_at = UNLIMITED;
    count_busy(&visit);
    if (lane->state.blocked_until > round->now) {
        wake_at(&visit, lane->state.blocked_until);
        return;
    }
    if (visit.slots > 0)
        promote_retries(&visit);
    /* The answer to a parcel, or to a search that has just taken the slot, brings the next visit. */
    if (visit.slots <= 0 || (paced && !pace(&visit)))
        return;
    if (lane_is_github(lane) && first_in(&visit, EFFECT_PACED).found) {
        if (visit.comments)
            promote(&visit, EFFECT_PACED, MIN(visit.comments, PROMOTIONS_PER_VISIT));
        else
            wake_at(&visit, visit.comment_at);
    }
    fill_slots(&visit);
}

void lanes_serve(struct round *round, bool may_send)
{
    if (round->daemon->dry_run)
        return;
    if (may_send) {
        const struct rows due =
            db_query(round->db, round->arena, "due_lanes", VALUES(round->now, LANES_PER_ROUND));
        ARRAY_EACH (row, &due)
            lane_touch(round, row_text(row, "name"));
    }
    for (size_t i = 0; i < round->lanes.count; i++) {
        struct lane *const lane = round->lanes.items[i];
        if (may_send)
            serve(round, lane);
        else
            lane->state.wake_at = round->now;
        lane_save(round, lane);
    }
    const int64_t next = may_send ? db_number(round->db, "next_lane_time", NO_VALUES) : 0;
    if (next)
        round_again_at(round, next);
}
