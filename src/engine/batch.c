#include "engine/batch.h"

#include "base/clock.h"
#include "engine/decision_log.h"
#include "engine/enqueue.h"
#include "engine/tool_posts.h"
#include "routing/chain/links.h"
#include "routing/handoff/labels.h"
#include "store/counts.h"
#include "store/repositories.h"
#include "store/retention.h"
#include "store/threads.h"

/* All that one decision needs from the store. */
struct loaded {
    struct entry entry;
    struct stored_thread stored;
    struct stored_effect echoed;
    struct reading reading;
    struct situation situation;
};

struct batch {
    struct engine *engine;
    ARRAY(struct ending) endings; /* in the engine's arena */
};

struct load *batch_loads(struct engine *engine)
{
    if (!engine->loads)
        engine->loads = handoffs_loads(engine->db, engine->arena, &engine->config->policy);
    return engine->loads;
}

/* What strangers' use of "offers" or "replies" is counted under: all of them, or with by_sender the event's
 * sender. */
static const char *usage_name(struct arena *arena, const struct event *event, const char *what,
                              bool by_sender)
{
    return text_format(arena, "untrusted %s %s %s", what,
                       repository_owner(arena, text_or(event->repository, "")),
                       by_sender ? text_or(event->sender, "ghost") : "");
}

static bool is_by_stranger(const struct situation *situation)
{
    return situation->reading->outline && !situation->reading->trusted;
}

static struct stranger_usage stranger_usage(struct db *db, struct arena *arena,
                                            const struct situation *situation, const char *what,
                                            int64_t limit)
{
    const struct event *const event = situation->event;
    return (struct stranger_usage){
        usage_within(db, usage_name(arena, event, what, false), HOUR, limit).count,
        is_by_stranger(situation) ? usage_within(db, usage_name(arena, event, what, true), HOUR, limit).count
                                  : 0};
}

static void count_for_strangers(struct db *db, const struct step *step, const char *what, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        usage_add(db, usage_name(step->arena, step->situation->event, what, false));
        if (is_by_stranger(step->situation))
            usage_add(db, usage_name(step->arena, step->situation->event, what, true));
    }
}

static void gather_links(struct db *db, struct arena *arena, struct situation *situation)
{
    const struct texts numbers = links_wanted(arena, situation);
    ARRAY_EACH (text, &numbers) {
        int64_t number;
        struct stored_thread issue;
        const int64_t key =
            text_to_number(*text, &number) ? threads_find(db, situation->thread->repository.id, number) : 0;
        if (!key || !threads_load(db, arena, (struct thread_request){key, NULL, DETAIL_SUBJECT, "-"}, &issue,
                                  &(struct error){0}))
            continue;
        const struct chain_link link = links_offered_by(situation->policy, &issue.thread);
        if (link.chain)
            *ARRAY_ADD(arena, &situation->facts.links) = link;
    }
}

/*
 * For an event that shows the opposite of what a close or reopening asked for. If it is from after the write,
 * someone has undone that, and the webhook may have been missed. The margin is for GitHub's clock.
 */
static bool has_failed(struct db *db, struct arena *arena, const struct situation *situation,
                       enum effect_kind kind)
{
    const struct event *const event = situation->event;
    const struct stored_effect stored = effects_by_key(db, arena, situation->thread->key, kind, NULL);
    if (stored.id && stored.state != EFFECT_DONE)
        return stored.state == EFFECT_PARKED || stored.state == EFFECT_DROPPED;
    return !event->caller && event->opening.updated_at > stored.ended_at + 10 * SECOND;
}

static void gather_facts(struct engine *engine, struct arena *arena, struct situation *situation)
{
    struct db *const db = engine->db;
    const struct event *const event = situation->event;
    const struct thread *const thread = situation->thread;
    const struct limits *const limits = &situation->policy->limits;
    struct facts *const facts = &situation->facts;
    const struct texts fingerprints = decide_fingerprints(arena, situation);
    /* A made-up thread is not in the live store, and only its repository's name is real. */
    struct db *const others = engine->live_db ? engine->live_db : db;
    const int64_t repository_id = engine->live_db && fingerprints.count
                                      ? repositories_by_name(others, arena, text_or(event->repository, "")).id
                                      : thread->repository.id;
    ARRAY_EACH (fingerprint, &fingerprints)
        handoffs_add_precedents(others, arena, facts, repository_id, engine->live_db ? 0 : thread->key,
                                *fingerprint, engine->now - MIN(limits->repeat_after, engine->now));

    gather_links(db, arena, situation);
    const char *const chain = thread->pulls.count ? thread->pulls.items[thread->pulls.count - 1].chain
                              : facts->links.count
                                  ? text_or(thread->pull.chain.chain, facts->links.items->chain)
                                  : thread->pull.chain.chain;
    if (chain && thread->detail != DETAIL_NONE)
        facts->running = handoffs_running_in(db, arena, chain, thread->key);

    const struct handoff *const due =
        event_is(event, EVENT_DEADLINE) ? thread_handoff(thread, event->handoff.id) : NULL;
    facts->told_at = due && due->untold ? effects_told_at(db, thread->key, due->untold) : 0;
    if (due && due->state == HANDOFF_OPEN && due->offer)
        facts->undelivered = effects_why_undelivered(db, arena, thread->key, due->offer);
    facts->is_busy = due && due->state == HANDOFF_OPEN && handoffs_is_running(db, due->agent);
    /* Only finished effects are pruned. */
    if (due && facts->told_at < 0)
        facts->told_at = due->offered_at;
    /* A simulation stores no effects, and none of them fails. */
    if (engine->mode != ENGINE_SIMULATED) {
        facts->close_failed =
            thread->closing && !event->closed && has_failed(db, arena, situation, EFFECT_CLOSE);
        facts->reopen_failed =
            thread->reopening && event->closed && has_failed(db, arena, situation, EFFECT_REOPEN);
    }
    bool serves_strangers = is_by_stranger(situation) && policy_rules_for_anyone(situation->policy);
    if (serves_strangers)
        facts->untrusted_offers =
            stranger_usage(others, arena, situation, "offers", limits->untrusted_offers_per_hour);
    ARRAY_EACH (handoff, &thread->handoffs)
        serves_strangers |= (*handoff)->by_stranger;
    if (serves_strangers)
        facts->untrusted_replies =
            stranger_usage(others, arena, situation, "replies", limits->untrusted_replies_per_hour);
}

/* The effect that the event's post or label stands for; zeroed if the store has none. */
static struct stored_effect load_echoed(const struct engine *engine, struct arena *arena,
                                        const struct entry *entry)
{
    const struct event *const event = &entry->event;
    const char *const own_effect = reading_own_effect(event, engine->own_login);
    const bool by_router = reading_is_by_router(event, engine->own_login);
    if (own_effect)
        return effects_by_key(engine->db, arena, entry->thread_key, EFFECT_COMMENT, own_effect);
    if (event->comment.id > 0 && event->type->post == POST_COMMENT && !event_is(event, EVENT_CREATED) &&
        text_equal_nocase(event->comment.author, engine->own_login))
        return effects_of_comment(engine->db, arena, entry->thread_key, event->comment.id);
    if (by_router && event->label)
        return effects_by_key(engine->db, arena, entry->thread_key, EFFECT_LABELS, NULL);
    if (by_router && event->opening.marker && event_brings_text(event))
        return effects_by_key(engine->db, arena, 0, EFFECT_CREATE, event->opening.marker);
    return (struct stored_effect){0};
}

/* What only the router's own store can tell. */
static struct facts facts_of_origin(const struct engine *engine, const struct entry *entry,
                                    const struct stored_effect *echoed)
{
    const struct event *const event = &entry->event;
    const bool is_own = reading_own_effect(event, engine->own_login) != NULL;
    return (struct facts){
        .is_history = entry->is_rebuilt || text_equal(entry->source, SOURCE_RECOVERY) ||
                      text_equal(entry->source, SOURCE_BACKFILL),
        .is_backfill = text_equal(entry->source, SOURCE_BACKFILL),
        .is_unknown_echo = is_own && !echoed->id && event_is(event, EVENT_CREATED) &&
                           reading_is_by_router(event, engine->own_login) && engine->mode != ENGINE_SIMULATED,
        .is_of_tool_post = event->comment.id && echoed->comment_id == event->comment.id &&
                           (event_is(event, EVENT_DELETED) || !is_own) && tool_posts_is_stamped(echoed),
    };
}

/* It only reads, so that it can also serve as a prefetch. */
static bool load(struct engine *engine, struct arena *arena, struct loaded *loaded, struct error *error)
{
    struct db *const db = engine->db;
    const struct policy *const policy = &engine->config->policy;
    struct entry *const entry = &loaded->entry;
    const struct event *const event = &entry->event;
    const char *const own_effect = reading_own_effect(event, engine->own_login);
    const char *const post = event_is_internal(event) ? NULL : event_post_key(arena, event);
    struct thread_request request = {entry->thread_key, post, decide_detail(policy, event, engine->own_login),
                                     text_or(post, event->handoff.id)};
    loaded->echoed = load_echoed(engine, arena, entry);
    /* A comment of ours that the store has not heard of may tell of a handoff, or an escalation. */
    if (own_effect && !loaded->echoed.id)
        request.detail = DETAIL_ALL;
    if (!own_effect || !loaded->echoed.id)
        journal_load_text(db, arena, entry);
    if (!threads_load(db, arena, request, &loaded->stored, error))
        return false;

    loaded->reading = reading_of(arena, policy, event, &loaded->stored.thread, engine->own_login);
    loaded->situation = (struct situation){.policy = policy,
                                           .event = event,
                                           .thread = &loaded->stored.thread,
                                           .post = &loaded->stored.post,
                                           .reading = &loaded->reading,
                                           .facts = facts_of_origin(engine, entry, &loaded->echoed),
                                           .now = engine->now,
                                           .event_id = entry->id,
                                           .can_look_up = engine->mode == ENGINE_LIVE && !event->caller &&
                                                          !entry->is_complete};
    if (engine->replayed_facts)
        record_parse(arena, &facts_shape, engine->replayed_facts, &loaded->situation.facts, error);
    else
        gather_facts(engine, arena, &loaded->situation);
    return true;
}

/* Replayed facts name only the agents that were busy. */
static void add_loads(struct engine *engine, struct arena *arena, struct facts *facts)
{
    const struct policy *const policy = &engine->config->policy;
    struct load *const loads = engine->replayed_facts
                                   ? arena_alloc(arena, policy->agents.count * sizeof *loads)
                                   : batch_loads(engine);
    ARRAY_EACH (load, &facts->loads) {
        const struct agent *const agent = policy_agent(policy, load->agent);
        if (agent)
            loads[agent - policy->agents.items] = *load;
    }
    facts->loads = (__typeof__(facts->loads)){loads, policy->agents.count, 0};
}

/* The facts that could have changed the decision, as JSON; or NULL. Loads with room to spare cannot. */
static const char *telling_facts(struct arena *arena, const struct situation *situation,
                                 const struct decision *decision)
{
    const struct policy *const policy = situation->policy;
    struct facts facts = situation->facts;
    facts.loads.count = facts.loads.capacity = 0;
    for (size_t i = 0; i < situation->facts.loads.count; i++)
        if (decision->loads[i].has_queue || load_room(&decision->loads[i], &policy->agents.items[i]) <= 0)
            *ARRAY_ADD(arena, &facts.loads) = situation->facts.loads.items[i];
    const char *const json = record_print(arena, &facts_shape, &facts);
    return text_equal(json, "{}") ? NULL : json;
}

static void relay_news(struct engine *engine, const struct decision *decision)
{
    const struct repository *const repository = &decision->thread.repository;
    ARRAY_EACH (relay, &decision->relays) {
        const struct event news = {INTERNAL_EVENT(EVENT_PULL_CHANGED), .repository_id = repository->id,
                                   .pulls = {&relay->news, 1, 0}};
        const struct handoff_home issue = {.repository = repository->name, .number = relay->number};
        journal_queue(engine->db, batch_journal_internal(engine, &issue, news).id, 0);
        engine_wake_at(engine, engine->now);
    }
}

static void save(struct batch *batch, struct loaded *loaded, const struct step *step)
{
    struct engine *const engine = batch->engine;
    const struct decision *const decision = step->decision;
    const struct situation *const situation = step->situation;
    const struct policy *const policy = situation->policy;
    const struct thread *const thread = &decision->thread;
    const struct repository *const earlier = &situation->thread->repository;
    const bool has_title =
        text_equal(thread->title_hash, event_hash_text(step->arena, situation->event->title));
    threads_save(engine->db, &loaded->stored, decision,
                 has_title && !thread->deleted
                     ? redact_text(step->arena, policy->redactor, situation->event->title)
                     : NULL);
    if (decision->repository_changed && earlier->is_stored &&
        !text_equal(earlier->name, thread->repository.name)) {
        engine_log(engine, LOG_LEVEL_WARNING, "repository_renamed",
                   VALUES("from", earlier->name, "to", thread->repository.name));
        engine->has_renamed = true;
        engine_wake_at(engine, engine->now);
    }
    ARRAY_EACH (agent, &decision->offers)
        handoffs_count_offer(engine->db, policy_agent(policy, *agent));
    if (decision->idle_rule_acted)
        usage_add(engine->db, USAGE_IDLE_ACTIONS);
    count_for_strangers(engine->db, step, "offers", decision->untrusted_offers);
    count_for_strangers(engine->db, step, "replies", decision->untrusted_replies);
    decision_log_add(engine, &loaded->entry, situation, &decision->ruling,
                     telling_facts(step->arena, situation, decision));
    decision_log_measure(engine, &decision->measurements);
    enqueue_decision(engine, step, &loaded->echoed);
    relay_news(engine, decision);
    ARRAY_EACH (ending, &decision->endings)
        *ARRAY_ADD(engine->arena, &batch->endings) = (struct ending){
            text_copy(engine->arena, ending->handoff_id), ending->state,
            ending->news ? json_parse_or_null(engine->arena, json_print(step->arena, ending->news)) : NULL};
    if (engine->observe)
        engine->observe(engine->context, step);
    for (size_t i = 0; i < situation->facts.loads.count; i++)
        situation->facts.loads.items[i] = decision->loads[i];
    if (thread->deleted)
        retention_forget(engine->db, thread->key, loaded->entry.id);
    else if (!thread->id && !event_is_internal(situation->event))
        journal_strip(engine->db, loaded->entry.id);
}

/* Webhooks overtake each other. The one that says who wrote the post is given a moment to arrive. */
static bool awaits_editor(struct engine *engine, const struct loaded *loaded)
{
    const struct entry *const entry = &loaded->entry;
    const int64_t until = entry->received_at + engine->config->github.read_lag;
    if (!loaded->reading.editor_unknown || engine->now >= until || engine->now < entry->received_at ||
        entry->attempts ||
        /* No webhook is on its way for an old thread, and GitHub can be asked instead. */
        (entry->event.type->thread->queries.look_up &&
         entry->event.opening.updated_at - entry->event.opening.created_at > MINUTE) ||
        (!event_is(&entry->event, EVENT_LABELED) && !event_is(&entry->event, EVENT_EDITED)))
        return false;
    engine_wake_at(engine, until);
    return true;
}

/* It may have been applied, so only an operator should have it sent again. */
static struct ruling park_effect(struct engine *engine, struct arena *arena, struct entry *entry)
{
    const struct ruling ruling = {.outcome = RULING_ROUTED,
                                  .reason = "the store would not take the effect's result"};
    struct stored_effect stored = effects_by_id(engine->db, arena, entry->event.effect_id);
    stored.uncertain = true;
    if (stored.id && stored.state == EFFECT_SENDING) {
        enqueue_set_state(engine, &stored, EFFECT_PARKED,
                          "it may have been sent, but the store would not take the result");
        engine_wake_lane(engine, stored.lane);
    }
    decision_log_add(engine, entry,
                     &(struct situation){.policy = &engine->config->policy,
                                         .event = &entry->event,
                                         .reading = &(struct reading){0}},
                     &ruling, NULL);
    return ruling;
}

static struct ruling park(struct engine *engine, struct entry *entry, const char *reason)
{
    decision_log_park(engine, entry, reason);
    return (struct ruling){.outcome = RULING_REFUSED, .reason = reason};
}

static struct ruling take(struct batch *batch, struct arena *arena, struct entry *entry);

static void take_tool_events(struct batch *batch, const struct step *step, const struct stored_effect *echoed)
{
    const struct tool_events events = tool_posts_follow(batch->engine, step, echoed);
    ARRAY_EACH (event, &events) {
        struct entry entry = {*event, .source = SOURCE_TOOL, .is_rebuilt = !echoed->id};
        take(batch, step->arena, &entry);
        if (event == events.items && echoed->id && echoed->effect.kind == EFFECT_CREATE)
            effects_set_event(batch->engine->db, echoed->id, entry.id);
    }
}

/* "/rj assign" where there is no work yet does what the agent's label would. */
static struct entry label_of_command(const struct engine *engine, const struct step *step)
{
    const struct event *const command = &step->entry->event;
    struct entry label = {*command,
                          .source = text_equal(step->entry->source, SOURCE_BACKFILL) ? SOURCE_BACKFILL
                                                                                     : SOURCE_ROUTER,
                          .thread_key = step->entry->thread_key, .has_text = command->opening.hash != NULL};
    event_retype(&label.event, POST_OPENING, EVENT_LABELED);
    label.event.comment = (struct post){0};
    label.event.review = (struct review_details){0};
    label.event.command = command->comment.node_id;
    label.event.label = labels_of_handoff(step->arena, &engine->config->policy, step->decision->opens_for);
    label.event.opening.updated_at = command->comment.created_at;
    journal_load_text(engine->db, step->arena, &label);
    label.event.opening.hash = NULL;
    return label;
}

/* A person's approval has an event repeated. A transfer is also an event of the new thread, a copy stands for
 * its original, and an echo for a tool's call. */
static void take_sequel(struct batch *batch, const struct loaded *loaded, const struct step *step)
{
    struct engine *const engine = batch->engine;
    struct entry sequel;
    if (step->decision->moves) {
        sequel = (struct entry){event_arrival(&loaded->entry.event), .source = SOURCE_ROUTER};
        threads_move(engine->db, &step->decision->thread, threads_add(engine->db, &sequel.event));
        retention_forget(engine->db, step->decision->thread.key, loaded->entry.id);
    } else if (step->decision->original_comment) {
        sequel = (struct entry){loaded->entry.event, .source = SOURCE_ROUTER};
        sequel.event.comment.id = step->decision->original_comment;
    } else if ((step->decision->opens_for || step->decision->repeated_event) && engine->replayed_facts) {
        /* A replay has these among its recorded events. */
        return;
    } else if (step->decision->opens_for) {
        sequel = label_of_command(engine, step);
    } else if (step->decision->repeated_event) {
        sequel = journal_entry(engine->db, step->arena, step->decision->repeated_event);
        if (sequel.damage || !journal_load_text(engine->db, step->arena, &sequel))
            return;
        sequel = (struct entry){sequel.event, .source = SOURCE_ROUTER};
        sequel.event.is_repeat = true;
        sequel.event.made_at = engine->now;
    } else {
        take_tool_events(batch, step, &loaded->echoed);
        return;
    }
    take(batch, step->arena, &sequel);
}

/* False if it is left for later, which only a queued event can be. */
static bool decide_one(struct batch *batch, struct arena *arena, const struct entry *entry, bool queued,
                       struct ruling *ruling)
{
    struct engine *const engine = batch->engine;
    struct loaded loaded = {.entry = *entry};
    struct error error;
    if (entry->damage) {
        *ruling =
            park(engine, &loaded.entry, text_format(arena, "the stored event is damaged: %s", entry->damage));
    } else if (event_is(&entry->event, EVENT_RESULT_LOST)) {
        *ruling = park_effect(engine, arena, &loaded.entry);
    } else if (!load(engine, arena, &loaded, &error)) {
        *ruling = park(engine, &loaded.entry, text_copy(arena, error.message));
    } else if (queued && awaits_editor(engine, &loaded)) {
        return false;
    } else {
        struct trace trace = {0};
        if (loaded.stored.thread.detail != DETAIL_NONE)
            add_loads(engine, arena, &loaded.situation.facts);
        const struct decision decision = decide(arena, &loaded.situation, engine->traced ? &trace : NULL);
        const struct step step = {arena, &loaded.entry, &loaded.situation, &decision, &trace};
        save(batch, &loaded, &step);
        take_sequel(batch, &loaded, &step);
        *ruling = decision.ruling;
    }
    if (queued)
        journal_dequeue(engine->db, &loaded.entry);
    return true;
}

static struct ruling take(struct batch *batch, struct arena *arena, struct entry *entry)
{
    struct ruling ruling = {.outcome = RULING_IGNORED, .reason = "the same event is known already"};
    journal_add(batch->engine->db, arena, entry, batch->engine->own_login);
    if (journal_confirm(batch->engine->db, entry))
        decide_one(batch, arena, entry, false, &ruling);
    return ruling;
}

struct entry batch_journal_internal(struct engine *engine, const struct handoff_home *home,
                                    struct event event)
{
    event.handoff.id = home->id;
    event.repository = home->repository;
    event.number = home->number;
    struct entry *const entry =
        ARENA_MAKE(engine->arena, struct entry, event, SOURCE_ROUTER, .thread_key = home->thread_key);
    journal_add(engine->db, engine->arena, entry, engine->own_login);
    return *entry;
}

/* Each of those that had joined a handoff that has ended gets an event of its own. */
static void tell_followers(const struct batch *batch)
{
    struct engine *const engine = batch->engine;
    for (int passes = 1; batch->endings.count && db_prefetch(engine->db, &passes);)
        ARRAY_EACH (ending, &batch->endings)
            handoffs_following(engine->db, engine->arena, ending->handoff_id);
    ARRAY_EACH (ending, &batch->endings) {
        const struct handoff_homes followers =
            handoffs_following(engine->db, engine->arena, ending->handoff_id);
        const struct event ended = {INTERNAL_EVENT(EVENT_LEADER_ENDED),
                                    .handoff = {.state = ending->state, .news = ending->news}};
        ARRAY_EACH (follower, &followers) {
            journal_queue(engine->db, batch_journal_internal(engine, follower, ended).id, 0);
            engine_wake_at(engine, engine->now);
        }
    }
    db_end_prefetch(engine->db);
}

/* Whether this event, and all of its thread that follow it, are echoes that concern no handoff. */
static bool are_plain_echoes(const struct engine *engine, const struct entries *entries,
                             const struct entry *first)
{
    for (const struct entry *entry = first; entry < entries->items + entries->count; entry++)
        if (entry->thread_key == first->thread_key &&
            (entry->damage || !reading_is_by_router(&entry->event, engine->own_login) ||
             decide_detail(&engine->config->policy, &entry->event, engine->own_login) != DETAIL_NONE))
            return false;
    return true;
}

/*
 * A write has several echoes, and one may outdate what was prefetched for the others. Those touch no other
 * thread, so they are given back, to share another prefetch in place of round trips of their own.
 */
static struct entries decide_prefetched(struct batch *batch, const struct entries *entries, bool queued,
                                        size_t *decided)
{
    struct engine *const engine = batch->engine;
    struct entries left = {0};
    /* The first pass brings the threads and texts, and the second what those refer to. */
    for (int passes = 2; db_prefetch(engine->db, &passes);) {
        SCOPED_ARENA(arena);
        if (!engine->loads)
            handoffs_loads(engine->db, arena, &engine->config->policy);
        ARRAY_EACH (entry, entries)
            if (!entry->damage && !event_is(&entry->event, EVENT_RESULT_LOST))
                load(engine, arena, &(struct loaded){.entry = *entry}, &(struct error){0});
    }
    for (size_t i = 0; i < entries->count && db_health(engine->db) == DB_SOUND; i++) {
        SCOPED_ARENA(arena);
        const struct entry *const entry = &entries->items[i];
        if (db_is_outdated(engine->db, entry->thread_key) && are_plain_echoes(engine, entries, entry))
            *ARRAY_ADD(engine->arena, &left) = *entry;
        else
            *decided += decide_one(batch, arena, entry, queued, &(struct ruling){0});
    }
    db_end_prefetch(engine->db);
    return left;
}

size_t batch_decide(struct engine *engine, const struct entries *entries, bool queued)
{
    struct batch batch = {.engine = engine};
    size_t decided = 0;
    for (struct entries left = *entries; left.count;)
        left = decide_prefetched(&batch, &left, queued, &decided);
    tell_followers(&batch);
    return decided;
}

struct ruling batch_take(struct engine *engine, struct arena *arena, struct entry *entry)
{
    struct batch batch = {.engine = engine};
    if (entry->event.handoff.id) {
        const struct handoff_home home = handoffs_home(engine->db, arena, entry->event.handoff.id);
        entry->thread_key = home.thread_key;
        entry->event.repository = home.repository;
        entry->event.number = home.number;
    }
    const struct ruling ruling = take(&batch, arena, entry);
    tell_followers(&batch);
    return ruling;
}
