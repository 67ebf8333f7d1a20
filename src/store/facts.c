#include "store/facts.h"

#include "base/clock.h"
#include "store/effects.h"

#define UNTRUSTED_REPLIES "untrusted replies"

static const char *offers_to(struct arena *arena, const char *agent)
{
    return text_format(arena, "offers:%s", agent);
}

static int64_t used_this_hour(struct db *db, const char *name, int64_t limit, int64_t now)
{
    return limit == UNLIMITED ? 0 : db_number(db, "recent_usage", VALUES(name, now - HOUR, limit));
}

struct load *facts_loads(struct db *db, struct arena *arena, const struct policy *policy, int64_t now)
{
    struct load *const loads = arena_alloc(arena, policy->agents.count * sizeof *loads);
    for (size_t i = 0; i < policy->agents.count; i++) {
        const struct agent *const agent = &policy->agents.items[i];
        if (agent->capacity != UNLIMITED)
            loads[i].offered = db_number(db, "count_offered", VALUES(agent->name));
        loads[i].offers_this_hour =
            used_this_hour(db, offers_to(arena, agent->name), policy->limits.offers_per_hour, now);
    }
    const struct rows queues = db_query(db, arena, "agents_with_queues", NO_VALUES);
    ARRAY_EACH (queue, &queues) {
        const struct agent *const agent = policy_agent(policy, row_text(queue, "agent"));
        if (agent)
            loads[agent - policy->agents.items].has_queue = true;
    }
    return loads;
}

static void add_precedents(struct db *db, struct arena *arena, struct situation *situation,
                           const char *fingerprint)
{
    const struct event *const event = situation->event;
    const int64_t repository_id =
        situation->thread->id ? situation->thread->repository_id : event->repository_id;
    const int64_t since = situation->now - MIN(situation->policy->limits.repeat_after, situation->now);
    const struct rows rows =
        db_query(db, arena, "precedents", VALUES(repository_id, fingerprint, event->opening.id, since));
    ARRAY_EACH (row, &rows) {
        const struct handoff handoff = {
            .id = row_text(row, "id"),
            .message.from = row_text(row, "sender"),
            .agent = row_text(row, "agent"),
            .agents = texts_split(arena, row_text(row, "agents"), " "),
            .state = (enum handoff_state)names_find(handoff_state_names, row_text(row, "state")),
            .ended_at = row_number(row, "ended_at"),
        };
        const struct finding finding = {.fingerprint = fingerprint, .severity = row_text(row, "severity")};
        facts_add_precedents(arena, &situation->facts, &handoff, &finding);
    }
}

static int64_t told_at(struct db *db, struct arena *arena, const struct situation *situation)
{
    const struct handoff *const handoff = thread_handoff(situation->thread, situation->event->handoff.id);
    if (!handoff || !handoff->untold)
        return 0;
    const struct row row =
        db_first(db, arena, "when_told", VALUES(situation->thread->id, handoff->untold, situation->now));
    /* Only finished effects are pruned. */
    return row.found ? row_number(&row, "told_at") : handoff->offered_at;
}

void facts_gather(struct db *db, struct arena *arena, struct situation *situation)
{
    const struct texts fingerprints = decide_fingerprints(arena, situation);
    ARRAY_EACH (fingerprint, &fingerprints)
        add_precedents(db, arena, situation, *fingerprint);
    if (event_is(situation->event, EVENT_DEADLINE))
        situation->facts.told_at = told_at(db, arena, situation);
    if (situation->thread->closing && !situation->event->closed) {
        const enum effect_state state =
            effects_by_key(db, arena, situation->thread->id, EFFECT_CLOSE, effect_types[EFFECT_CLOSE].name)
                .state;
        situation->facts.close_failed = state == EFFECT_PARKED || state == EFFECT_DROPPED;
    }
    if (!situation->event->handoff.id && !situation->reading->trusted)
        situation->facts.untrusted_replies_this_hour = used_this_hour(
            db, UNTRUSTED_REPLIES, situation->policy->limits.untrusted_replies_per_hour, situation->now);
}

void facts_save(struct db *db, const struct policy *policy, const struct decision *decision, int64_t now)
{
    SCOPED_ARENA(arena);
    if (policy->limits.offers_per_hour != UNLIMITED)
        ARRAY_EACH (agent, &decision->offers)
            db_change(db, "add_usage", VALUES(offers_to(arena, *agent), now));
    for (int64_t i = 0; i < decision->untrusted_replies; i++)
        db_change(db, "add_usage", VALUES(UNTRUSTED_REPLIES, now));
}
