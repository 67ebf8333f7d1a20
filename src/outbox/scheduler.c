#include "outbox/scheduler.h"

#include "engine/enqueue.h"
#include "engine/idle_threads.h"
#include "github/client/pacing.h"
#include "store/counts.h"
#include "store/sweeps.h"
#include "store/threads.h"

enum {
    LANES_PER_TRANSACTION = 256,
    /* These bound a transaction's work, whatever the backlog. */
    PROMOTIONS_PER_VISIT = 1024,
    CANDIDATES_PER_VISIT = 4096,
    CANDIDATES_PER_SLOT = 4, /* at first */
    COMMENTS_PER_WRITE = 10,
    ESCALATIONS_PER_MESSAGE = 256,
};
/* What comes within this time of a chat message is folded into the next. The services take one a second. */
#define CHAT_GAP (3 * SECOND)

struct visit {
    struct scheduler *scheduler;
    struct engine *engine;
    struct arena *arena;
    struct lane *lane;
    bool paced;
    bool is_chat; /* all that is ready leaves in one request */
    int64_t concurrency;
    int64_t slots;       /* for more batches */
    int64_t comments;    /* that there is room for */
    int64_t comment_at;  /* when there is room for one */
    ARRAY(int64_t) busy; /* the threads that have a batch under way */
};

struct lane *scheduler_lane(struct scheduler *scheduler, const char *name)
{
    struct arena *const arena = scheduler->engine->arena;
    struct lane *lane = map_get(&scheduler->lanes_by_name, name);
    if (!lane) {
        lane = *ARRAY_ADD(arena, &scheduler->lanes) = ARENA_NEW(arena, struct lane);
        *lane = lanes_load(scheduler->engine->db, arena, name);
        map_put(arena, &scheduler->lanes_by_name, lane->name, lane);
    }
    return lane;
}

static bool is_paced(const struct lane *lane, const struct config *config)
{
    return config->github.pacing && enqueue_is_github_lane(lane->name);
}

void scheduler_count_mutation(struct scheduler *scheduler, struct lane *lane, int64_t comments)
{
    if (!is_paced(lane, scheduler->engine->config))
        return;
    lane->last_mutation_at = scheduler->engine->now;
    for (int64_t i = 0; i < comments; i++)
        usage_add(scheduler->engine->db, lane->name);
}

int64_t scheduler_comments_left(struct db *db, const struct config *config, const char *lane)
{
    const int64_t limit = config->github.pacing ? config->github.comments_per_hour : UNLIMITED;
    return limit - usage_within(db, lane, HOUR, limit).count;
}

static void wake_at(const struct visit *visit, int64_t time)
{
    visit->lane->wake_at = MIN(visit->lane->wake_at, time);
}

/* False if the thread has a batch under way already. */
static bool occupy(struct visit *visit, int64_t thread_key)
{
    ARRAY_EACH (busy, &visit->busy)
        if (*busy == thread_key)
            return false;
    *ARRAY_ADD(visit->arena, &visit->busy) = thread_key;
    visit->slots--;
    return true;
}

/* Its sender ended between sending it and recording the answer. */
static void reclaim(const struct visit *visit, int64_t id)
{
    struct engine *const engine = visit->engine;
    struct stored_effect orphan = effects_by_id(engine->db, visit->arena, id);
    const struct effect_type *const type = &effect_types[orphan.effect.kind];
    scheduler_count_mutation(visit->scheduler, visit->lane, type->is_post);
    orphan.uncertain = true;
    orphan.due_at = engine->now + (type->uses_github ? engine->config->github.read_lag : 0);
    if (orphan.comment_id)
        enqueue_set_state(engine, &orphan, EFFECT_DONE, NULL);
    else if (orphan.superseded && orphan.effect.offer)
        enqueue_set_state(engine, &orphan, EFFECT_DROPPED, orphan.cause);
    else
        enqueue_set_state(engine, &orphan, EFFECT_WAITING, "the router stopped while it was being sent");
}

/* All that could leave for a candidate: the thread's ready changes, or itself alone. It only reads. */
static struct send_batch *read_batch(const struct visit *visit, const struct stored_effect *candidate,
                                     bool alone)
{
    struct db *const db = visit->engine->db;
    struct arena *const arena = arena_new();
    const struct thread_address thread = threads_address(db, arena, candidate->thread_key);
    struct send_batch *const batch =
        ARENA_MAKE(arena, struct send_batch, arena, config_hold(arena, visit->engine->config),
                   .lane = text_copy(arena, visit->lane->name));
    const struct github_place place = {thread.repository.installation, text_or(thread.repository.name, ""),
                                       thread.repository.id, .node_id = thread.repository.node_id};
    batch->write = (struct thread_write){arena,
                                         thread.kind,
                                         &batch->config->policy,
                                         place,
                                         text_or(thread.node_id, ""),
                                         thread.id,
                                         .number = thread.number,
                                         .counts_echoes = batch->config->recovery.every <= FREQUENT_SWEEP &&
                                                          sweeps_hook_is_down(db)};
    struct stored_effects effects = {0};
    if (alone || !effect_types[candidate->effect.kind].changes_thread)
        *ARRAY_ADD(arena, &effects) = effects_by_id(db, arena, candidate->id);
    else
        effects = effects_ready_in_thread(db, arena, candidate->thread_key);
    ARRAY_EACH (stored, &effects) {
        const struct effect *const effect = &stored->effect;
        struct send_item *const item = ARRAY_ADD(arena, &batch->items);
        item->stored = *stored;
        if (stored->id && effect_types[effect->kind].is_notice)
            item->parts = threads_notice_parts(db, arena, &thread, effect);
        if (effect->kind == EFFECT_EDIT_COMMENT || (effect->kind == EFFECT_DELETE_COMMENT && !effect->text))
            item->comment = effects_by_key(db, arena, stored->thread_key, EFFECT_COMMENT, effect->key);
    }
    return batch;
}

/* A change to a comment waits until that stands, and is done with if it never will. */
static bool awaits_comment(const struct visit *visit, struct send_item *item)
{
    struct engine *const engine = visit->engine;
    const struct stored_effect *const comment = &item->comment;
    if (!comment->id || comment->comment_node_id)
        return false;
    item->stored.due_at = engine->now + engine->config->outbox.retry_min;
    if (effect_state_is_pending(comment->state))
        enqueue_set_state(engine, &item->stored, EFFECT_WAITING, "the comment has yet to be posted");
    else
        enqueue_set_state(engine, &item->stored, EFFECT_DROPPED, "the comment was not posted");
    wake_at(visit, item->stored.due_at);
    return true;
}

/* Leaves in the batch what the limits on comments have room for. False if that is nothing. */
static bool claim(const struct visit *visit, struct send_batch *batch)
{
    struct engine *const engine = visit->engine;
    size_t kept = 0;
    int64_t posts = 0;
    ARRAY_EACH (item, &batch->items) {
        struct stored_effect *const stored = &item->stored;
        const bool is_post = effect_types[stored->effect.kind].is_post;
        if (awaits_comment(visit, item) || idle_threads_withdraw(engine, stored))
            continue;
        if (is_post && !visit->comments) {
            enqueue_set_state(engine, stored, EFFECT_PACED, "GitHub's limit on comments is reached");
            wake_at(visit, visit->comment_at);
        } else if (stored->id && (!is_post || posts++ < MIN(visit->comments, COMMENTS_PER_WRITE))) {
            effects_claim(engine->db, stored->id, stored->owner = engine->replica);
            /* If the store has been restored from a backup, an older effect may have been sent since. */
            stored->uncertain |= stored->created_at < engine->started_at;
            batch->items.items[kept++] = *item;
        }
    }
    batch->items.count = kept;
    ARRAY_EACH (item, &batch->items)
        *ARRAY_ADD(batch->arena, &batch->write.parts) =
            (struct write_part){.effect = &item->stored.effect,
                                .uncertain = item->stored.uncertain,
                                .target = text_or(item->comment.comment_node_id, item->stored.effect.text)};
    if (kept)
        *ARRAY_ADD(engine->arena, &visit->scheduler->claimed) = batch;
    else
        arena_free(batch->arena);
    return kept > 0;
}

/* Finding out whether a comment was posted is a read, so it need not wait its turn among paced writes. */
static bool search_ahead(struct visit *visit)
{
    struct db *const db = visit->engine->db;
    const int64_t id = visit->paced ? effects_next_uncertain(db, visit->lane->name, PROMOTIONS_PER_VISIT) : 0;
    if (!id)
        return false;
    const struct stored_effect comment = effects_by_id(db, visit->arena, id);
    struct send_batch *const batch = read_batch(visit, &comment, true);
    batch->write.only_searches = true;
    occupy(visit, comment.thread_key);
    return claim(visit, batch);
}

/* A destination that is down is probed with a few retries at a time, not with its whole backlog. */
static void promote_retries(struct visit *visit)
{
    struct lane *const lane = visit->lane;
    struct db *const db = visit->engine->db;
    const int64_t now = visit->engine->now;
    int64_t first = effects_first_due(db, lane->name, EFFECT_WAITING);
    if (first <= now && (!lane->failing || lane->retry_at <= now)) {
        lane->retry_at = now + visit->engine->config->outbox.retry_min;
        if (search_ahead(visit))
            return;
        effects_promote(db, lane->name, EFFECT_WAITING,
                        lane->failing && !visit->is_chat ? visit->concurrency : PROMOTIONS_PER_VISIT);
        first = effects_first_due(db, lane->name, EFFECT_WAITING);
    }
    wake_at(visit, MAX(first, lane->failing ? lane->retry_at : 0));
}

static struct pacing_window window(const struct visit *visit, int64_t length, int64_t limit)
{
    const struct usage usage = usage_within(visit->engine->db, visit->lane->name, length, limit);
    return (struct pacing_window){usage.count, usage.oldest};
}

/* Says whether a request may go now. */
static bool pace(struct visit *visit)
{
    const struct github_config *const github = &visit->engine->config->github;
    const int64_t now = visit->engine->now;
    const struct pacing_history history = {
        .last_mutation = MIN(visit->lane->last_mutation_at, now),
        .minute = window(visit, MINUTE, github->comments_per_minute),
        .hour = window(visit, HOUR, github->comments_per_hour),
    };
    const struct pacing_allowance allowance = pacing_allow(github, &history, now);
    visit->comments = allowance.comments;
    visit->comment_at = allowance.comment_at;
    if (allowance.mutation_at > now)
        wake_at(visit, allowance.mutation_at);
    return allowance.mutation_at <= now;
}

/* Effects of busy threads may stand in the way, so it looks further until it has seen all. */
static struct stored_effects choose(struct visit *visit)
{
    struct stored_effects chosen = {0};
    for (int64_t limit = CANDIDATES_PER_SLOT * visit->concurrency; visit->slots > 0; limit *= 4) {
        const struct stored_effects ready =
            effects_ready(visit->engine->db, visit->arena, visit->lane->name, limit);
        ARRAY_EACH (candidate, &ready)
            if (visit->slots > 0 && occupy(visit, candidate->thread_key))
                *ARRAY_ADD(visit->arena, &chosen) = *candidate;
        if ((int64_t)ready.count < limit)
            break;
        if (limit >= CANDIDATES_PER_VISIT) {
            wake_at(visit, visit->engine->now + 1);
            break;
        }
    }
    return chosen;
}

static void fill_slots(struct visit *visit)
{
    const struct stored_effects chosen = choose(visit);
    /* The first pass brings the effects, and the second the posts that they quote. */
    for (int passes = 2; chosen.count && db_prefetch(visit->engine->db, &passes);)
        ARRAY_EACH (candidate, &chosen)
            arena_free(read_batch(visit, candidate, false)->arena);
    ARRAY_EACH (candidate, &chosen)
        if (!claim(visit, read_batch(visit, candidate, false)))
            wake_at(visit, visit->engine->now);
    db_end_prefetch(visit->engine->db);
}

/* The batch has the first one's thread as its address. */
static struct send_batch *read_message(const struct visit *visit, const struct stored_effects *ready)
{
    struct db *const db = visit->engine->db;
    struct send_batch *const batch = read_batch(visit, ready->items, true);
    for (size_t i = 1; i < ready->count; i++) {
        const struct thread_address thread = threads_address(db, batch->arena, ready->items[i].thread_key);
        struct send_item *const item = ARRAY_ADD(batch->arena, &batch->items);
        item->stored = effects_by_id(db, batch->arena, ready->items[i].id);
        if (item->stored.id)
            item->parts = threads_notice_parts(db, batch->arena, &thread, &item->stored.effect);
    }
    return batch;
}

static void fill_message(const struct visit *visit)
{
    struct db *const db = visit->engine->db;
    const int64_t now = visit->engine->now;
    /* The clock may have been set back. */
    visit->lane->last_mutation_at = MIN(visit->lane->last_mutation_at, now);
    if (visit->lane->last_mutation_at + CHAT_GAP > now) {
        wake_at(visit, visit->lane->last_mutation_at + CHAT_GAP);
        return;
    }
    const struct stored_effects ready =
        effects_ready(db, visit->arena, visit->lane->name, ESCALATIONS_PER_MESSAGE);
    if (!ready.count)
        return;
    for (int passes = 2; db_prefetch(db, &passes);)
        arena_free(read_message(visit, &ready)->arena);
    if (!claim(visit, read_message(visit, &ready)))
        wake_at(visit, now);
    db_end_prefetch(db);
}

/* Makes one round trip of what a visit usually reads. */
static void prefetch(const struct visit *visit)
{
    struct db *const db = visit->engine->db;
    const char *const name = visit->lane->name;
    for (int passes = 1; db_prefetch(db, &passes);) {
        effects_sending(db, visit->arena, name);
        effects_first_due(db, name, EFFECT_WAITING);
        if (enqueue_is_github_lane(name))
            effects_first_due(db, name, EFFECT_PACED);
        effects_ready(db, visit->arena, name, CANDIDATES_PER_SLOT * visit->concurrency);
    }
}

static void serve(struct scheduler *scheduler, struct lane *lane)
{
    SCOPED_ARENA(arena);
    struct engine *const engine = scheduler->engine;
    const struct config *const config = engine->config;
    const bool uses_github = enqueue_is_github_lane(lane->name);
    struct visit visit = {scheduler,
                          engine,
                          arena,
                          lane,
                          is_paced(lane, config),
                          text_equal(lane->name, CHAT_LANE),
                          .comments = UNLIMITED};
    visit.slots = visit.concurrency = visit.paced || visit.is_chat ? 1
                                      : uses_github                ? config->github.concurrency
                                                                   : config->outbox.push_concurrency;
    lane->wake_at = UNLIMITED;
    prefetch(&visit);
    const struct stored_effects sending = effects_sending(engine->db, arena, lane->name);
    ARRAY_EACH (candidate, &sending)
        if (!candidate->owner)
            reclaim(&visit, candidate->id);
        else
            occupy(&visit, candidate->thread_key);
    if (lane->blocked_until > engine->now) {
        wake_at(&visit, lane->blocked_until);
        return;
    }
    if (visit.slots > 0)
        promote_retries(&visit);
    /* The answer to a batch, or to a search that has just taken the slot, brings the next visit. */
    if (visit.slots <= 0 || (visit.paced && !pace(&visit)))
        return;
    if (uses_github && effects_first_due(engine->db, lane->name, EFFECT_PACED) != UNLIMITED) {
        if (visit.comments)
            effects_promote(engine->db, lane->name, EFFECT_PACED, MIN(visit.comments, PROMOTIONS_PER_VISIT));
        else
            wake_at(&visit, visit.comment_at);
    }
    if (visit.is_chat)
        fill_message(&visit);
    else
        fill_slots(&visit);
}

void scheduler_run(struct scheduler *scheduler, bool may_send)
{
    struct engine *const engine = scheduler->engine;
    if (engine->mode != ENGINE_LIVE)
        return;
    for (int passes = 1; may_send && db_prefetch(engine->db, &passes);) {
        lanes_due(engine->db, engine->arena, LANES_PER_TRANSACTION);
        ARRAY_EACH (name, &engine->woken_lanes)
            lanes_load(engine->db, engine->arena, *name);
    }
    const struct texts due =
        may_send ? lanes_due(engine->db, engine->arena, LANES_PER_TRANSACTION) : (struct texts){0};
    ARRAY_EACH (name, &due)
        scheduler_lane(scheduler, *name);
    ARRAY_EACH (name, &engine->woken_lanes)
        scheduler_lane(scheduler, *name);
    db_end_prefetch(engine->db);
    /* Serving one lane can wake another. */
    for (size_t served = 0, woken = 0;; served++) {
        while (woken < engine->woken_lanes.count)
            scheduler_lane(scheduler, engine->woken_lanes.items[woken++]);
        if (served == scheduler->lanes.count)
            break;
        struct lane *const lane = scheduler->lanes.items[served];
        if (may_send)
            serve(scheduler, lane);
        else
            lane->wake_at = engine->now;
        db_end_prefetch(engine->db);
        lanes_save(engine->db, lane);
    }
    const int64_t next = may_send ? lanes_next_wake(engine->db) : 0;
    if (next)
        engine_wake_at(engine, next);
}
