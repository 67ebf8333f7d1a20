#include "engine/queue.h"

#include "base/clock.h"
#include "engine/batch.h"
#include "engine/decision_log.h"
#include "engine/enqueue.h"
#include "engine/idle_threads.h"
#include "store/lanes.h"
#include "store/repositories.h"
#include "store/threads.h"
#include "store/timers.h"

enum {
    /* These bound how long deliveries and effects wait for a transaction. */
    BATCH_EVENTS = 128,
    BATCH_BYTES = 1024 * 1024,
    /* An event that may have failed this often is decided alone, so that a failure is surely its own. */
    SUSPECT_ATTEMPTS = 2,
    PARKING_ATTEMPTS = 5,
};

/* The attempt is counted in one transaction and made in the next, so that even a crash counts. */
static void try_suspect(struct engine *engine, struct entry *entry)
{
    if (entry->tried_by && entry->tried_by != engine->replica)
        return;
    if (entry->tried_by) {
        batch_decide(engine, &(struct entries){entry, 1, 0}, true);
    } else if (entry->attempts < PARKING_ATTEMPTS) {
        journal_count_attempt(engine->db, entry->id, engine->replica);
    } else {
        decision_log_park(engine, entry, "deciding it failed, or ended the router, several times");
        journal_dequeue(engine->db, entry);
    }
    engine_wake_at(engine, engine->now);
}

void queue_decide_journal(struct engine *engine)
{
    const struct entries all = journal_undecided(engine->db, engine->arena, BATCH_EVENTS);
    struct entries batch = {.items = all.items};
    for (int64_t bytes = 0;
         batch.count < all.count && bytes < BATCH_BYTES && all.items[batch.count].attempts < SUSPECT_ATTEMPTS;
         batch.count++)
        bytes += all.items[batch.count].has_text ? event_post(&all.items[batch.count].event)->size : 0;
    const size_t decided = batch_decide(engine, &batch, true);
    /* More may be queued, and an event that waited for another may now go. */
    if (decided && (decided < all.count || all.count == BATCH_EVENTS))
        engine_wake_at(engine, engine->now);
    if (!decided && batch.count < all.count && all.items[batch.count].attempts >= SUSPECT_ATTEMPTS)
        try_suspect(engine, &all.items[batch.count]);
}

static void journal_each(struct engine *engine, const struct handoff_homes *homes, enum event_action action,
                         struct entries *entries)
{
    ARRAY_EACH (home, homes)
        *ARRAY_ADD(engine->arena, entries) =
            batch_journal_internal(engine, home, (struct event){.type = INTERNAL_EVENT(action)});
}

static struct entries journal_rooms(struct engine *engine)
{
    const struct policy *const policy = &engine->config->policy;
    struct entries entries = {0};
    ARRAY_EACH (agent, &policy->agents) {
        const struct load *const load = &batch_loads(engine)[agent - policy->agents.items];
        const int64_t room = MIN(load_room(load, agent), BATCH_EVENTS);
        const struct handoff_homes next = load->has_queue && room > 0
                                              ? handoffs_queued(engine->db, engine->arena, agent->name,
                                                                load_admits_stranger(load, agent), room)
                                              : (struct handoff_homes){0};
        journal_each(engine, &next, EVENT_CAPACITY_FREED, &entries);
        if (load->has_queue && load->eases_at > engine->now)
            engine_wake_at(engine, load->eases_at);
    }
    return entries;
}

/* An answer that came in time may still be waiting in the journal, so no later deadline goes ahead of it. */
static struct entries journal_deadlines(struct engine *engine, bool has_timers)
{
    const int64_t undecided_since = journal_extent(engine->db).undecided_since;
    const int64_t until = undecided_since ? MIN(undecided_since, engine->now) : engine->now;
    const struct handoff_homes due = handoffs_due(engine->db, engine->arena, until, BATCH_EVENTS);
    const struct timers timers =
        has_timers ? timers_take_due(engine->db, engine->arena, until, BATCH_EVENTS) : (struct timers){0};
    struct entries entries = {0};
    journal_each(engine, &due, EVENT_DEADLINE, &entries);
    ARRAY_EACH (timer, &timers) {
        const struct thread_address thread = threads_address(engine->db, engine->arena, timer->thread_key);
        *ARRAY_ADD(engine->arena, &entries) = batch_journal_internal(
            engine, &(struct handoff_home){NULL, thread.repository.name, thread.key, thread.number},
            (struct event){timer->type, .repository_id = thread.repository.id});
    }
    return entries;
}

/* Room comes first: it may spare a queued handoff its deadline. */
static struct entries journal_due(struct engine *engine, bool holds_deadlines)
{
    const struct handoff_schedule schedule = handoffs_schedule(engine->db);
    const struct entries rooms = schedule.has_queue ? journal_rooms(engine) : (struct entries){0};
    const int64_t next_timer = schedule.next_timer ? schedule.next_timer : UNLIMITED;
    const int64_t next = MIN(schedule.next_deadline ? schedule.next_deadline : UNLIMITED, next_timer);
    if (rooms.count || holds_deadlines)
        return rooms;
    if (next <= engine->now)
        return journal_deadlines(engine, next_timer <= engine->now);
    engine_wake_at(engine, next);
    return rooms;
}

void queue_decide_due(struct engine *engine, bool holds_deadlines)
{
    if (engine->has_renamed)
        queue_follow_config(engine);
    const struct entries due = journal_due(engine, holds_deadlines);
    if (batch_decide(engine, &due, false))
        engine_wake_at(engine, engine->now);
    if (!holds_deadlines)
        idle_threads_take_due(engine);
}

/* An earlier name that another repository has taken is that one's alone, once the operator has written down
 * the new one. */
static void lapse_former_names(struct engine *engine)
{
    const struct repositories renamed = repositories_renamed(engine->db, engine->arena);
    ARRAY_EACH (repository, &renamed) {
        const struct texts former = repository->former;
        if (!texts_has(&engine->config->policy.repositories, repository->name))
            continue;
        repository->former = (struct texts){0};
        ARRAY_EACH (name, &former)
            if (!repositories_by_name(engine->db, engine->arena, *name).is_stored)
                texts_add(engine->arena, &repository->former, *name);
        if (repository->former.count < former.count)
            repositories_save(engine->db, repository, false);
    }
}

static void readdress_notices(struct engine *engine)
{
    const struct texts names = effects_addressees(engine->db, engine->arena);
    ARRAY_EACH (name, &names) {
        const struct agent *const agent = policy_agent(&engine->config->policy, *name);
        if (!agent || text_equal(agent->name, *name))
            continue;
        effects_readdress(engine->db, *name, agent->name);
        engine_wake_inbox(engine, agent->name);
        for (enum effect_kind kind = 0; kind < EFFECT_KIND_COUNT; kind++)
            if (effect_types[kind].is_notice && !effect_types[kind].uses_github && kind != EFFECT_INBOX &&
                kind != EFFECT_CHAT)
                engine_wake_lane(engine, enqueue_lane(engine->arena, engine->config, NULL,
                                                      &(struct effect){kind, .agent = agent->name}));
    }
}

void queue_follow_config(struct engine *engine)
{
    const struct policy *const policy = &engine->config->policy;
    struct db *const db = engine->db;
    engine->has_renamed = false;
    /* It may bring the credentials or the address that a lane was waiting for. */
    lanes_wake_all(db);
    lapse_former_names(engine);
    idle_threads_follow_config(engine);
    readdress_notices(engine);
    handoffs_follow_aliases(db, policy);
    /* While an agent was missing, its answers were refused, and so were posts that named it. */
    const int64_t missing_since = handoffs_suspended_since(db, policy);
    if (missing_since != UNLIMITED)
        journal_requeue_refusals_since(db, missing_since - MINUTE);
    const struct repositories written = repositories_with_writes(db, engine->arena);
    ARRAY_EACH (repository, &written)
        if (!policy_serves(policy, repository))
            repositories_drop_writes(db, repository->id, "its repository is no longer in repositories");

    const struct workloads workloads = handoffs_workloads(db, engine->arena);
    for (int passes = 1; workloads.count && db_prefetch(db, &passes);)
        ARRAY_EACH (workload, &workloads)
            repositories_by_id(db, engine->arena, workload->repository_id);
    struct entries entries = {0};
    ARRAY_EACH (workload, &workloads) {
        const struct repository repository = repositories_by_id(db, engine->arena, workload->repository_id);
        if (text_equal(policy_party(policy, workload->agent), workload->agent) &&
            (!repository.is_stored ||
             policy_lets_see(policy, policy_agent(policy, workload->agent), &repository)))
            continue;
        const struct handoff_homes homes = handoffs_unfinished(db, engine->arena, workload);
        journal_each(engine, &homes, EVENT_AGENT_CHANGED, &entries);
    }
    db_end_prefetch(db);
    ARRAY_EACH (entry, &entries)
        journal_queue(db, entry->id, 0);
    if (entries.count)
        engine_wake_at(engine, engine->now);
}

void queue_blame_journal(struct engine *engine)
{
    journal_blame_next(engine->db, BATCH_EVENTS, SUSPECT_ATTEMPTS, engine->replica);
}

static void queue_suspect(const struct engine *engine, const struct entry *entry)
{
    journal_queue(engine->db, entry->id, SUSPECT_ATTEMPTS);
    journal_set_aside(engine->db, entry);
}

void queue_blame_due(struct engine *engine, bool holds_deadlines)
{
    const struct entries due = journal_due(engine, holds_deadlines);
    ARRAY_EACH (entry, &due)
        queue_suspect(engine, entry);
}

void queue_blame_crash(struct engine *engine)
{
    journal_suspect_next(engine->db, BATCH_EVENTS, SUSPECT_ATTEMPTS);
}

void queue_blame_result(struct engine *engine, int64_t effect_id, int64_t thread_key)
{
    const struct thread_address thread = threads_address(engine->db, engine->arena, thread_key);
    const struct entry entry = batch_journal_internal(
        engine, &(struct handoff_home){NULL, thread.repository.name, thread_key, thread.number},
        (struct event){.type = INTERNAL_EVENT(EVENT_RESULT_LOST), .effect_id = effect_id});
    queue_suspect(engine, &entry);
    lanes_wake_all(engine->db);
}
