#include "engine/idle_threads.h"

#include <inttypes.h>

#include "base/clock.h"
#include "engine/batch.h"
#include "engine/enqueue.h"
#include "routing/rules/idle.h"
#include "store/counts.h"
#include "store/idle.h"
#include "store/threads.h"

#define USAGE_READS "idle reads"
/* For so long, what a read has shown justifies closing or locking the thread. */
#define READ_LASTS (10 * MINUTE)

enum {
    SCAN_BATCH = 200,
    READ_BATCH = 8,
    /* Not every read leads to an action, and reads must not use up GitHub's rate limit. */
    READS_PER_ACTION = 10,
};

static struct stored_thread load(struct db *db, struct arena *arena, int64_t key)
{
    struct stored_thread stored;
    if (!threads_load(db, arena, (struct thread_request){.key = key}, &stored, &(struct error){0}))
        stored.thread.id = 0;
    return stored;
}

static void schedule_anew(struct engine *engine, const struct thread_keys *keys)
{
    SCOPED_ARENA(arena);
    for (int passes = 1; keys->count && db_prefetch(engine->db, &passes);)
        ARRAY_EACH (key, keys)
            load(engine->db, arena, *key);
    ARRAY_EACH (key, keys) {
        const struct stored_thread stored = load(engine->db, arena, *key);
        idle_store_set(engine->db, *key, idle_due_at(arena, &engine->config->policy, &stored.thread));
    }
    db_end_prefetch(engine->db);
}

/* What is left of an hourly limit. If that is nothing, the engine is woken when there is more. */
static int64_t room_in(struct engine *engine, const char *name, int64_t limit)
{
    const struct usage used = usage_within(engine->db, name, HOUR, limit);
    if (used.count && used.count >= limit)
        engine_wake_at(engine, used.oldest + HOUR);
    return limit - used.count;
}

static int64_t room_for_actions(struct engine *engine)
{
    return room_in(engine, USAGE_IDLE_ACTIONS, engine->config->policy.limits.idle_actions_per_hour);
}

static struct event event_of(struct db *db, struct arena *arena, const struct stored_thread *stored)
{
    struct event event = idle_event(arena, &stored->thread);
    event.title = text_or(stored->title, "");
    event.opening.body = threads_quote(db, arena, stored->thread.key, POST_KEY_OPENING).body;
    return event;
}

/* The thread as the store has it, for when GitHub cannot be asked. Its type is NULL if there is none. */
static struct event stored_event(struct db *db, struct arena *arena, int64_t thread_key)
{
    const struct stored_thread stored = load(db, arena, thread_key);
    return stored.thread.id ? event_of(db, arena, &stored) : (struct event){0};
}

static void decide_idle(struct engine *engine, struct event event, const char *source)
{
    SCOPED_ARENA(arena);
    event.made_at = engine->now;
    event.sender = NULL;
    batch_take(engine, arena, &(struct entry){event, .source = source});
    engine_wake_at(engine, engine->now);
}

static void begin(struct engine *engine, int64_t key)
{
    SCOPED_ARENA(arena);
    const struct event event = stored_event(engine->db, arena, key);
    idle_store_set(engine->db, key, UNLIMITED);
    engine_wake_at(engine, engine->now);
    if (!event.type)
        return;
    if (engine->mode != ENGINE_LIVE) {
        decide_idle(engine, event, SOURCE_ROUTER);
        return;
    }
    usage_add(engine->db, USAGE_READS);
    enqueue_write(engine, key, event.repository,
                  &(struct effect){EFFECT_LOOK_UP, text_format(arena, "idle %" PRId64, engine->now),
                                   .priority = RANK_OF_IDLE_RULES,
                                   .text = record_print(arena, &look_up_request_shape,
                                                        &(struct look_up_request){.idle = true})});
}

void idle_threads_take_due(struct engine *engine)
{
    const struct policy *const policy = &engine->config->policy;
    if (!policy->has_idle_rules)
        return;
    const struct idle_schedule schedule = idle_store_schedule(engine->db);
    /* Nothing acts before the scan is over, since only then is the oldest known. */
    if (schedule.scan_from) {
        const struct thread_keys keys =
            idle_store_scan(engine->db, engine->arena, schedule.scan_from, SCAN_BATCH);
        schedule_anew(engine, &keys);
        engine_wake_at(engine, engine->now);
        return;
    }
    if (schedule.next_at > engine->now) {
        engine_wake_at(engine, schedule.next_at);
        return;
    }
    const int64_t limit = policy->limits.idle_actions_per_hour;
    const int64_t actions = room_for_actions(engine);
    int64_t room = MIN(actions, READ_BATCH);
    if (room > 0 && limit != UNLIMITED) {
        const int64_t reads = room_in(engine, USAGE_READS, limit * READS_PER_ACTION);
        room = MIN(room, reads);
    }
    if (room <= 0 || idle_store_is_reading(engine->db))
        return;
    const struct thread_keys due = idle_store_due(engine->db, engine->arena, engine->now, room);
    ARRAY_EACH (key, &due)
        begin(engine, *key);
}

void idle_threads_follow_config(struct engine *engine)
{
    idle_store_follow_rules(engine->db, idle_signature(engine->arena, &engine->config->policy));
}

void idle_threads_take_answer(struct engine *engine, int64_t thread_key, struct event event)
{
    /* After an outage, more reads may end at once than there is room for. */
    if (room_for_actions(engine) > 0)
        decide_idle(engine, event, SOURCE_LOOK_UP);
    else
        schedule_anew(engine, &(struct thread_keys){&thread_key, 1, 0});
}

bool idle_threads_withdraw(struct engine *engine, struct stored_effect *stored)
{
    const struct effect *const effect = &stored->effect;
    if (effect->priority != RANK_OF_IDLE_RULES ||
        (effect->kind != EFFECT_CLOSE && effect->kind != EFFECT_LOCK))
        return false;
    SCOPED_ARENA(arena);
    const struct thread thread = load(engine->db, arena, stored->thread_key).thread;
    /* A start in the future means that the clock was set back. */
    const bool has_restarted = thread.idle.acted_at < engine->started_at && engine->started_at <= engine->now;
    const char *const cause =
        !thread.idle.ending.count ? CAUSE_NOT_IDLE
        : !text_equal(thread.idle.ending_signature, idle_signature(arena, &engine->config->policy))
            ? "the idle rules have changed, so the thread is read again"
        : has_restarted || thread.idle.acted_at < engine->now - READ_LASTS
            ? "someone may have spoken while it waited, so the thread is read again"
            : NULL;
    if (cause)
        enqueue_set_state(engine, stored, EFFECT_DROPPED, cause);
    if (cause && thread.idle.ending.count) {
        const struct handoff_home home = {NULL, thread.repository.name, thread.key, thread.number};
        const struct event lapse = {INTERNAL_EVENT(EVENT_IDLE_LAPSED), .repository_id = thread.repository.id};
        journal_queue(engine->db, batch_journal_internal(engine, &home, lapse).id, 0);
        engine_wake_at(engine, engine->now);
    }
    return cause != NULL;
}

struct matches idle_threads_try(struct db *db, struct arena *arena, const struct policy *policy,
                                const struct stored_thread *stored, int64_t time, struct trace *trace)
{
    struct event *const event = ARENA_NEW(arena, struct event);
    struct reading *const reading = ARENA_NEW(arena, struct reading);
    *event = event_of(db, arena, stored);
    *reading = reading_of(arena, policy, event, &stored->thread, NULL);
    return match_rules(&(struct subject){arena, event, reading, .thread = &stored->thread, .now = time},
                       policy, trace);
}

struct due_rules idle_threads_due_rules(struct db *db, struct arena *arena, const struct policy *policy,
                                        const struct stored_thread *stored, int64_t now)
{
    SCOPED_ARENA(scratch);
    struct due_rules rules = {0};
    /* A shadow rule that has had its turn is among those passed over. */
    struct stored_thread untried = *stored;
    untried.thread.idle.passed = (struct texts){0};
    if (idle_due_at(scratch, policy, &untried.thread) > now)
        return rules;
    const struct matches matches = idle_threads_try(db, scratch, policy, &untried, now, NULL);
    ARRAY_EACH (match, &matches.list)
        if (rule_has_actions(match->rule) && match->finding == matches.list.items->finding)
            *ARRAY_ADD(arena, &rules) = match->rule;
    return rules;
}

void idle_threads_put_rule(const struct rule *rule, json_object *object)
{
    SCOPED_ARENA(arena);
    const struct texts actions = rule_actions_in_words(arena, rule);
    json_put_string(object, "name", rule->name);
    json_put_bool(object, "shadow", rule->shadow);
    json_put_texts(object, "actions", &actions);
}
