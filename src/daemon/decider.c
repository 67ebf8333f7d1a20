#include "daemon/decider.h"

#include "base/clock.h"
#include "daemon/outbox.h"
#include "daemon/record.h"
#include "store/facts.h"
#include "store/threads.h"

enum {
    BATCH = 128,
    /* On a slow store, deliveries and effects would otherwise wait long for a whole batch. */
    BATCH_MICROSECONDS = 20 * 1000,
    /* GitHub waits only ten seconds for its answer, so in a burst deliveries come before decisions. */
    BURST_DELIVERIES = 8,
    BURST_PAUSE = 50, /* milliseconds without so many in a round, which end the burst */
    /* An event that may have failed this often is decided alone, so that a failure is surely its own. */
    SUSPECT_ATTEMPTS = 2,
    PARKING_ATTEMPTS = 5,
};
/* How far decisions may fall behind in a burst. */
#define BURST_LAG (10 * SECOND)

static struct load *loads_of(struct round *round)
{
    if (!round->loads)
        round->loads = facts_loads(round->db, round->arena, &round->config->policy, round->now);
    return round->loads;
}

static void tell_followers(struct round *round, struct arena *arena, const struct ending *ending)
{
    const struct rows followers = db_query(round->db, arena, "followers", VALUES(ending->handoff_id));
    ARRAY_EACH (follower, &followers)
        decider_add_order(round, (struct event){.type = INTERNAL_EVENT(EVENT_LEADER_ENDED),
                                                .handoff = {.id = row_text(follower, "id"),
                                                            .state = ending->state,
                                                            .news = ending->news}});
}

static void save(struct round *round, struct arena *arena, const struct entry *entry,
                 const struct situation *situation, const struct stored_thread *stored,
                 const struct decision *decision)
{
    const struct policy *const policy = situation->policy;
    threads_save(round->db, stored, decision, redact_text(arena, policy->redactor, situation->event->title));
    facts_save(round->db, policy, decision, round->now);
    for (size_t i = 0; i < policy->agents.count; i++)
        round->loads[i] = decision->loads[i];
    record_decision(round, entry, situation, &decision->ruling);
    outbox_follow(round, entry, situation, decision);
    ARRAY_EACH (ending, &decision->endings)
        tell_followers(round, arena, ending);
}

static struct ruling decide_event(struct round *round, struct arena *arena, const struct entry *entry,
                                  const struct event *event)
{
    struct stored_thread stored;
    struct error error;
    if (!threads_load(round->db, arena, entry->thread_id, event->comment.id, &stored, &error)) {
        if (event->handoff.id)
            db_change(round->db, "set_handoff_aside", VALUES(event->handoff.id, round->now));
        record_parked(round, entry, error.message);
        return (struct ruling){.outcome = RULING_REFUSED, .reason = text_copy(arena, error.message)};
    }
    const struct policy *const policy = &round->config->policy;
    const struct reading reading = reading_of(arena, policy, event, &stored.thread, round->own_login);
    struct situation situation = {
        .policy = policy,
        .event = event,
        .thread = &stored.thread,
        .post = &stored.post,
        .reading = &reading,
        .facts.loads = loads_of(round),
        .now = round->now,
    };
    facts_gather(round->db, arena, &situation);
    const struct decision decision = decide(arena, &situation, NULL);
    save(round, arena, entry, &situation, &stored, &decision);
    return decision.ruling;
}

struct ruling decider_take(struct round *round, struct arena *arena, const struct event *event,
                           const char *source)
{
    struct event located = *event;
    if (event->handoff.id && !threads_locate(round->db, arena, &located))
        return (struct ruling){.outcome = RULING_REFUSED, .reason = "there is no such handoff"};
    struct entry entry = journal_entry(arena, &located, source);
    if (!journal_add(round->db, &entry, round->now))
        return (struct ruling){.outcome = RULING_IGNORED, .reason = "the same event is known already"};
    return decide_event(round, arena, &entry, &located);
}

void decider_add_order(struct round *round, struct event order)
{
    SCOPED_ARENA(arena);
    if (!threads_locate(round->db, arena, &order))
        return;
    struct entry entry = journal_entry(arena, &order, SOURCE_ROUTER);
    journal_add_undecided(round->db, &entry, round->now);
    round_again_at(round, round->now);
}

/* Says whether to try again. */
static bool offer_next(struct round *round, const struct agent *agent)
{
    SCOPED_ARENA(arena);
    const struct row next = db_first(round->db, arena, "next_queued", VALUES(agent->name));
    if (!next.found) {
        round->loads[agent - round->config->policy.agents.items].has_queue = false;
        return false;
    }
    const struct event room = {.type = INTERNAL_EVENT(EVENT_ROOM), .handoff.id = row_text(&next, "id")};
    return decider_take(round, arena, &room, SOURCE_ROUTER).outcome == RULING_ROUTED;
}

void decider_fill_room(struct round *round)
{
    const struct policy *const policy = &round->config->policy;
    for (size_t i = 0; i < policy->agents.count; i++) {
        const struct agent *const agent = &policy->agents.items[i];
        const struct load *const load = &loads_of(round)[i];
        int offers = 0;
        while (offers < BATCH && load->has_queue && load_has_room(load, agent, &policy->limits) &&
               offer_next(round, agent))
            offers++;
        if (offers == BATCH)
            round_again_at(round, round->now);
    }
}

/* Webhooks overtake each other. The one that says who wrote the post is given a moment to arrive. */
static bool awaits_editor(struct round *round, struct arena *arena, const struct entry *entry,
                          const struct event *event)
{
    const int64_t until = entry->received_at + round->config->github.read_lag;
    struct stored_thread stored;
    struct error ignored;
    if (round->now >= until || round->now < entry->received_at || entry->attempts || event->comment.id ||
        event->body_edited || (!event_is(event, EVENT_LABELED) && !event_is(event, EVENT_EDITED)) ||
        !threads_load(round->db, arena, entry->thread_id, 0, &stored, &ignored) ||
        !reading_of(arena, &round->config->policy, event, &stored.thread, round->own_login).editor_unknown)
        return false;
    round_again_at(round, until);
    return true;
}

/* False if it is left for later. */
static bool decide_entry(struct round *round, const struct entry *entry, bool parks)
{
    SCOPED_ARENA(arena);
    struct event event = {0};
    struct error error;
    round->deciding = entry->id;
    if (parks)
        record_parked(round, entry, "deciding it failed, or ended the router, several times");
    else if (!event_parse(arena, text_or(entry->data, ""), &event, &error))
        record_parked(round, entry, text_format(arena, "the stored event is damaged: %s", error.message));
    else if (awaits_editor(round, arena, entry, &event))
        return false;
    else
        decide_event(round, arena, entry, &event);
    db_change(round->db, "remove_undecided", VALUES(entry->id));
    if (db_health(round->db) == DB_SOUND)
        round->deciding = 0;
    return true;
}

static void try_suspect(struct round *round, const struct entry *entry)
{
    if (entry->tried_by && entry->tried_by != round->replica)
        return;
    if (entry->tried_by || entry->attempts >= PARKING_ATTEMPTS)
        decide_entry(round, entry, !entry->tried_by);
    else
        db_change(round->db, "count_attempt", VALUES(entry->id, round->replica));
    round_again_at(round, round->now);
}

static bool in_burst(struct round *round, struct decider *decider)
{
    if (round->deliveries >= BURST_DELIVERIES)
        decider->burst_until = round->now + BURST_PAUSE;
    return round->now < decider->burst_until && decider->burst_until <= round->now + BURST_PAUSE &&
           round->now - db_number(round->db, "oldest_undecided", NO_VALUES) < BURST_LAG;
}

void decider_work(struct round *round, struct decider *decider)
{
    decider->yields = in_burst(round, decider);
    if (decider->yields) {
        round_again_at(round, decider->burst_until);
        return;
    }
    const int64_t most = decider->decided ? MIN(2 * decider->decided, BATCH) : BATCH;
    const struct entries entries = journal_undecided(round->db, round->arena, most);
    const int64_t end = clock_steady_microseconds() + BATCH_MICROSECONDS;
    decider->decided = 0;
    bool more_may_follow = (int64_t)entries.count == most;
    ARRAY_EACH (entry, &entries) {
        if (db_health(round->db) != DB_SOUND)
            return;
        if (entry->attempts >= SUSPECT_ATTEMPTS) {
            try_suspect(round, entry);
            return;
        }
        if (!decide_entry(round, entry, false)) {
            round->deciding = 0;
            more_may_follow = true;
            continue;
        }
        if (more_may_follow)
            round_again_at(round, round->now);
        decider_fill_room(round);
        if (clock_steady_microseconds() > end) {
            decider->decided = entry - entries.items + 1;
            round_again_at(round, round->now);
            return;
        }
    }
}

void decider_suspect_crash(struct round *round)
{
    db_change(round->db, "suspect_events", VALUES(SUSPECT_ATTEMPTS, BATCH));
}
