/*
 * Random conversations, delivered twice, late and out of order, among agents with bad habits.
 * RJ_SEED is the first seed and RJ_COUNT the number of seeds.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "stage.h"

enum {
    USUAL_COUNT = 100,
    AGENTS = 3,
    THREADS = 3,
    FIRST_MOVES = 14,
    MOST_DECISIONS = 5000
};

enum habit {
    HABIT_DILIGENT,
    HABIT_SILENT,
    HABIT_HANDS_BACK,
    HABIT_INVENTS,
    HABIT_FAILS,
    HABIT_LABELS,
    HABIT_ASKS,
    HABIT_FICKLE, /* any of the above, each time */
    HABITS
};

static const char *const names[AGENTS] = {"ann", "bob", "cyd"};

struct delivery {
    int64_t at;
    struct event event;
    const char *identity; /* the same for its duplicates; NULL if a second one may act */
};

static struct world {
    uint64_t seed, random;
    const struct policy *policy;
    struct simulation *simulation;
    enum habit habits[AGENTS];
    ARRAY(struct delivery) deliveries;
    int64_t serial, decisions;
    bool must_be_idle, broken;
    struct texts labels[THREADS + 1];
    ARRAY(int64_t) offer_times[AGENTS];
    struct map delivered, keys, attempts, operated, heard;
    struct map believers; /* for each handoff, the agent that the notices so far leave with it */
} world;

/* How often each state was entered, over all seeds. */
static int64_t entered[HANDOFF_JOINED + 1];
static int64_t orders_followed[VIA_LABEL + 1][VERB_RESOLVE + 1];

#define HOLDS(condition) holds(condition, #condition, __LINE__)

/* Reports a seed's first failure only, and ends its conversation. */
static void holds(bool condition, const char *text, unsigned line)
{
    if (condition || world.broken)
        return;
    world.broken = true;
    unit_check(false, text_format(test_arena, "RJ_SEED=%" PRIu64 " breaks it", world.seed), text, __FILE__,
               line);
}

static int below(int bound)
{
    return (int)random_below(&world.random, (size_t)bound);
}

#define ONE_OF(...) ((const char *[]){__VA_ARGS__})[below(COUNT_OF(((const char *[]){__VA_ARGS__})))]
#define FORMAT(...) text_format(test_arena, __VA_ARGS__)

static int64_t random_delay(void)
{
    return below(4) ? below(3) * SECOND : below(90) * MINUTE;
}

/* Dates the event by GitHub's clock, and has it arrive once or more. */
static void happen(struct event event, int64_t at)
{
    event.opening = (struct post){.id = event.number,
                                  .body = event.opening.body,
                                  .author = "ann-bot",
                                  .created_at = START,
                                  .updated_at = at};
    if (event.comment.id) {
        event.comment.id = ++world.serial;
        event.comment.node_id = FORMAT("C_%" PRId64, event.comment.id);
        event.comment.created_at = event.comment.updated_at = at;
    }
    const char *const identity =
        event.comment.id || event.label ? text_number(test_arena, ++world.serial) : NULL;
    do
        *ARRAY_ADD(test_arena, &world.deliveries) = (struct delivery){at + random_delay(), event, identity};
    while (!below(4));
}

static void answer_offer(int agent, enum habit habit, int64_t thread, json_object *data)
{
    const char *const name = names[agent];
    const int64_t now = world.simulation->engine.now, later = now + random_delay();
    const char *const subject =
        ONE_OF("'run_id': 'r'", FORMAT("'handoff_id': '%s'", json_string_at(data, "handoff_id")),
               FORMAT("'finding_fingerprint': '%s'", json_string_at(data, "findings.0.fingerprint")));
    if (habit == HABIT_LABELS) {
        happen(labelled(thread, FORMAT("%s-bot", name), "state:acknowledged"), now);
        happen(labelled(thread, FORMAT("%s-bot", name), "state:resolved"), later);
        return;
    }
    if (below(2))
        happen(message(thread, name, "acknowledge", subject), now);
    const char *const more = habit == HABIT_HANDS_BACK ? "'action_requested': 'fix'"
                             : habit == HABIT_FAILS ? ONE_OF("'outcome': 'failed'", "'outcome': 'confirmed'")
                                                    : "'outcome': 'done'";
    if (habit == HABIT_ASKS)
        happen(message(thread, name, "escalate", subject), later);
    else
        happen(message(thread, name, "response", FORMAT("%s, %s", subject, more)), later);
}

static void react(int agent, int64_t thread, json_object *notice)
{
    const int64_t now = world.simulation->engine.now;
    const enum habit habit =
        world.habits[agent] == HABIT_FICKLE ? (enum habit)below(HABIT_FICKLE) : world.habits[agent];
    if (habit == HABIT_INVENTS)
        happen(message(thread, names[agent], "handoff",
                       FORMAT("'to': '%s', 'finding_fingerprint': 'new%" PRId64 "'",
                              names[(agent + 1 + below(2)) % AGENTS], world.serial)),
               now);
    else if (habit != HABIT_SILENT && text_equal(json_string_at(notice, "type"), "handoff.offered"))
        answer_offer(agent, habit, thread, json_at(notice, "data"));
    else if (habit == HABIT_HANDS_BACK)
        happen(message(thread, names[agent], "response", "'action_requested': 'review'"), now);
}

static void check_offer(int agent, json_object *data)
{
    const int64_t now = world.simulation->engine.now, attempt = json_number_at(data, "attempt");
    const char *const id = json_string_at(data, "handoff_id");
    /* An operator's order starts the attempts anew. */
    const char *const round = text_or(map_get(&world.operated, id), "");
    HOLDS(map_add(test_arena, &world.attempts, FORMAT("%s %s %d %" PRId64, id, round, agent, attempt)));
    HOLDS(attempt <= world.policy->agents.items[agent].attempts);
    *ARRAY_ADD(test_arena, &world.offer_times[agent]) = now;
    int64_t this_hour = 0;
    ARRAY_EACH (time, &world.offer_times[agent])
        this_hour += *time > now - HOUR;
    HOLDS(this_hour <= world.policy->limits.offers_per_hour);
}

static void follow_belief(const char *agent, json_object *notice)
{
    const char *const id = text_copy(test_arena, text_or(json_string_at(notice, "data.handoff_id"), ""));
    const char *const believer = map_get(&world.believers, id), *const type = json_string_at(notice, "type");
    if (text_equal(type, "handoff.offered")) {
        HOLDS(!believer || text_equal(believer, agent));
        map_put(test_arena, &world.believers, id, agent);
    } else if (text_equal(type, "handoff.cancelled") && text_equal(believer, agent)) {
        map_put(test_arena, &world.believers, id, NULL);
    }
}

/* An agent that has finished the work itself needs no notice. */
static void check_beliefs(const struct thread *thread)
{
    ARRAY_EACH (each, &thread->handoffs) {
        const struct handoff *const handoff = *each;
        if (handoff->state == HANDOFF_RESOLVED &&
            text_equal(handoff->reason, FORMAT("resolved by %s", handoff->agent)))
            map_put(test_arena, &world.believers, text_copy(test_arena, handoff->id), NULL);
        const char *const believer = map_get(&world.believers, handoff->id);
        HOLDS(!believer || (handoff_awaits_answer(handoff) && text_equal(believer, handoff->agent)));
    }
}

/* What a maintainer may do, at any time or on being called. */
static struct event steer(int64_t thread, const char *handoff_id)
{
    const char *const agent = names[below(AGENTS)], *const label = FORMAT("handoff:%s", agent);
    const int kind = below(10);
    if (kind < 2)
        return labelled(thread, "octocat", label);
    if (kind < 4)
        return unlabelled(thread, "octocat", label);
    return comment(
        thread, "octocat",
        FORMAT("%s %s\n\nGo on.",
               ONE_OF("/rj retry", "/rj cancel", "/rj resolve", FORMAT("/rj assign %s", agent), "Hm."),
               below(2) ? handoff_id : ""));
}

static void take_effect(const struct step *step, const struct effect *effect)
{
    const int64_t thread = step->decision->thread.id, now = step->situation->now;
    if (effect->kind == EFFECT_LABELS) {
        fold_labels(&world.labels[thread], effect);
        if (effect->add.count && !below(3))
            happen(labelled(thread, ROUTER, text_copy(test_arena, effect->add.items[0])), now);
        return;
    }
    /* These have the key of the comment that they change. */
    if (effect->kind == EFFECT_EDIT_COMMENT || effect->kind == EFFECT_DELETE_COMMENT)
        return;
    HOLDS(map_add(test_arena, &world.keys, text_copy(test_arena, effect->key)));
    if (effect->kind == EFFECT_REACT)
        return;
    if (effect->kind == EFFECT_COMMENT) {
        happen(comment(thread, ROUTER, text_copy(test_arena, effect->text)), now);
        return;
    }
    json_object *const notice =
        json_parse_or_null(step->arena, simulation_notice(step->arena, world.simulation, step, effect));
    const int agent = (int)(policy_agent(world.policy, effect->agent) - world.policy->agents.items);
    map_add(test_arena, &world.heard,
            FORMAT("%s %s", json_string_at(notice, "type"), json_string_at(notice, "data.handoff_id")));
    map_add(test_arena, &world.heard,
            FORMAT("%s %s %s", json_string_at(notice, "type"), json_string_at(notice, "data.handoff_id"),
                   effect->agent));
    follow_belief(names[agent], notice);
    if (text_equal(json_string_at(notice, "type"), "handoff.escalated") && !below(3))
        happen(steer(thread, json_string_at(notice, "data.handoff_id")), now + random_delay());
    if (effect->offer)
        check_offer(agent, json_at(notice, "data"));
    react(agent, thread, notice);
}

/* The labels as the manual's table has them. */
static const char *labels_due(const struct thread *thread)
{
    static const int showing[] = {[HANDOFF_ESCALATED] = 0,
                                  [HANDOFF_QUEUED] = 1,
                                  [HANDOFF_OPEN] = 1,
                                  [HANDOFF_ACKNOWLEDGED] = 2,
                                  [HANDOFF_RESOLVED] = 3};
    static const char *const states[] = {"state:escalated", "state:open", "state:acknowledged",
                                         "state:resolved", ""};
    struct texts labels = {0};
    int state = 4, severity = SEVERITY_UNRANKED;
    ARRAY_EACH (each, &thread->handoffs) {
        const struct handoff *const handoff = *each;
        if (handoff->leader || handoff->state == HANDOFF_CANCELLED)
            continue;
        texts_include(test_arena, &labels, FORMAT("agent:%s", handoff->message.from));
        if (handoff->state <= HANDOFF_ACKNOWLEDGED)
            texts_include(test_arena, &labels, FORMAT("handoff:%s", handoff->agent));
        state = MIN(state, showing[handoff->state]);
        severity = MIN(severity, severity_rank(handoff->priority));
    }
    texts_include(test_arena, &labels, states[state]);
    if (severity < SEVERITY_UNRANKED)
        texts_add(test_arena, &labels, FORMAT("severity:%s", severity_names[severity]));
    return sorted(&labels);
}

static struct thread all_handoffs(struct arena *arena)
{
    struct thread all = {0};
    for (int64_t id = 1; id <= THREADS; id++)
        add_handoffs(arena, world.simulation, id, &all.handoffs);
    return all;
}

static void check_limits(const struct step *step)
{
    const struct thread all = all_handoffs(step->arena);
    ARRAY_EACH (agent, &world.policy->agents) {
        int64_t offered = 0;
        ARRAY_EACH (handoff, &all.handoffs)
            offered += handoff_is_offered(*handoff) && text_equal((*handoff)->agent, agent->name);
        HOLDS(offered <= agent->capacity);
    }
    int64_t put_to_agents = 0;
    const struct thread *const thread = &step->decision->thread;
    ARRAY_EACH (handoff, &thread->handoffs)
        if (handoff - thread->handoffs.items >= thread->uncounted && (*handoff)->agents.count &&
            !map_get(&world.operated, (*handoff)->id)) {
            put_to_agents++;
            HOLDS((*handoff)->hop <= world.policy->limits.max_hops);
        }
    HOLDS(put_to_agents <= world.policy->limits.handoffs_per_thread);
    HOLDS(++world.decisions <= MOST_DECISIONS);
}

/* A finding is in a handoff of its thread, unless a person was called there or a report repeats old news. */
static void check_nothing_dropped(const struct step *step)
{
    const struct reading *const reading = step->situation->reading;
    const struct thread *const thread = &step->decision->thread;
    if (!reading->to || thread->stopped || thread->gone)
        return;
    const struct thread all = all_handoffs(step->arena);
    ARRAY_EACH (finding, &reading->findings) {
        bool held = false;
        ARRAY_EACH (handoff, &all.handoffs)
            held |= handoff_finding(*handoff, finding->fingerprint) &&
                    (thread_handoff(thread, (*handoff)->id) ||
                     (reading->meta.type == MESSAGE_REPORT && (*handoff)->state == HANDOFF_RESOLVED));
        HOLDS(held);
    }
}

static void observe(UNUSED void *context, const struct step *step)
{
    const struct decision *const decision = step->decision;
    const struct event *const event = step->situation->event;
    if (!event->handoff.id && world.must_be_idle)
        HOLDS(!decision->effects.count && !decision->ruling.handoffs.count);
    else if (!event->handoff.id)
        check_nothing_dropped(step);
    /* An answer that was refused as ambiguous may be clear by the time that its duplicate arrives. */
    if (event->comment.id && decision->ruling.outcome == RULING_REFUSED)
        map_put(test_arena, &world.delivered, text_number(test_arena, event->comment.id + 1), NULL);
    /* A revival starts the attempts anew, as an operator's order does. */
    ARRAY_EACH (change, &decision->ruling.handoffs)
        if (event_is(event, EVENT_REOPENED) || decision->ruling.order.verb)
            map_put(test_arena, &world.operated, text_copy(test_arena, change->handoff_id),
                    text_number(test_arena, ++world.serial));
    ARRAY_EACH (effect, &decision->effects)
        take_effect(step, effect);
    ARRAY_EACH (change, &decision->ruling.handoffs)
        entered[change->state]++;
    orders_followed[decision->ruling.order.via][decision->ruling.order.verb]++;
    check_beliefs(&decision->thread);
    check_limits(step);
    struct thread stored = {0};
    add_handoffs(step->arena, world.simulation, decision->thread.id, &stored.handoffs);
    if (!decision->thread.gone)
        HOLDS(text_equal(sorted(&world.labels[decision->thread.id]), labels_due(&stored)));
}

static struct event first_move(int64_t thread)
{
    const int from = below(AGENTS), kind = below(27);
    const char *const to = names[(from + 1 + below(2)) % AGENTS];
    const char *const severity = ONE_OF("high", "medium", "medium", "info");
    const int finding = below(3);
    const char *const handoff =
        FORMAT("'to': '%s', 'finding_fingerprint': 'f%d', 'priority': '%s'", to, finding, severity);
    if (kind < 8)
        return message(thread, names[from], "handoff", handoff);
    if (kind < 13)
        return message(
            thread, names[from], "report",
            FORMAT("'to': '%s', 'findings': [{'title': 'A', 'fingerprint': 'f%d', 'severity': '%s'},"
                   "{'title': 'B', 'fingerprint': 'f%d'}]",
                   to, finding, severity, finding + 1));
    if (kind < 14)
        return message(thread, names[from], "escalate", "");
    if (kind < 15)
        return comment(thread, "mallory", says(names[from], "handoff", handoff));
    if (kind < 17)
        return labelled(thread, "octocat", ONE_OF("handoff:bob", "severity:critical", "state:resolved"));
    if (kind < 18)
        return befalls(thread, ONE_OF("closed", "closed", "reopened", "deleted"), "octocat");
    if (kind < 25)
        return steer(thread, "");
    static const enum event_action orders[] = {EVENT_CANCEL, EVENT_RESOLVE, EVENT_OFFER_AGAIN,
                                               EVENT_REASSIGN};
    return (struct event){.type = INTERNAL_EVENT(orders[below(COUNT_OF(orders))]), .handoff.agent = to};
}

static const struct policy *random_policy(void)
{
    struct buffer text = {.arena = test_arena};
    for (int i = 0; i < AGENTS; i++) {
        world.habits[i] = (enum habit)below(HABITS);
        buffer_format(&text, "%s{ name = '%s'; logins = ['%s-bot', '" ROUTER "']; token_file = 't%d';",
                      i ? ", " : "agents = (", names[i], names[i], i);
        buffer_format(&text, "capacity = %s;", ONE_OF("0", "1", "1", "1", "2", "2", "'unlimited'"));
        buffer_format(&text, "attempts = %d;", 1 + below(3));
        buffer_add(&text, below(2) ? FORMAT("fallback = '%s'; }", names[(i + 1) % AGENTS]) : "}");
    }
    buffer_format(&text, "); limits = { max_hops = %d;", 1 + below(4));
    buffer_format(&text, "handoffs_per_thread = %d;", 2 + below(6));
    buffer_format(&text, "offers_per_hour = %s; rounds_per_thread = 2; };", ONE_OF("2", "60"));
    return load_policy(buffer_text(&text));
}

/* Points an operator's order at some handoff, if there is one. */
static bool aim(struct event *event)
{
    const struct thread all = all_handoffs(test_arena);
    if (!all.handoffs.count)
        return false;
    event->handoff.id = text_copy(test_arena, all.handoffs.items[below((int)all.handoffs.count)]->id);
    map_put(test_arena, &world.operated, event->handoff.id, text_number(test_arena, ++world.serial));
    return true;
}

/* False once nothing more will happen. */
static bool take_next(void)
{
    struct delivery *first = NULL;
    ARRAY_EACH (delivery, &world.deliveries)
        if (!first || delivery->at < first->at)
            first = delivery;
    const int64_t due = world.simulation->engine.next_at;
    if (!first || due <= first->at) {
        if (due != UNLIMITED)
            simulation_advance(world.simulation, due);
        return due != UNLIMITED;
    }
    struct delivery next = *first;
    *first = world.deliveries.items[--world.deliveries.count];
    world.must_be_idle = (next.identity && !map_add(test_arena, &world.delivered, next.identity)) ||
                         text_equal(next.event.sender, ROUTER) || text_equal(next.event.sender, "mallory");
    if (!next.event.handoff.agent || aim(&next.event))
        simulation_feed(world.simulation, &next.event, next.at);
    return true;
}

static void check_the_end(void)
{
    const struct thread all = all_handoffs(test_arena);
    ARRAY_EACH (each, &all.handoffs) {
        const struct handoff *const handoff = *each;
        HOLDS(!handoff_is_unfinished(handoff) && handoff->state != HANDOFF_JOINED);
        if (handoff->state == HANDOFF_ESCALATED && !handoff->silent)
            HOLDS(map_get(&world.heard, FORMAT("handoff.escalated %s", handoff->id)));
        /* One that had joined another is cancelled only to be opened anew, unless that other was. */
        if (handoff->state == HANDOFF_CANCELLED && !handoff->leader)
            HOLDS(
                map_get(&world.heard, FORMAT("handoff.cancelled %s %s", handoff->id, handoff->message.from)));
        /* An operator may give an agent its own handoff, and nobody is told of their own answer. */
        if (handoff->state == HANDOFF_RESOLVED && !handoff->silent &&
            !texts_has(&handoff->agents, handoff->message.from))
            HOLDS(map_get(&world.heard, FORMAT("handoff.responded %s", handoff->id)));
    }
}

static bool converse(uint64_t seed)
{
    start();
    world = (struct world){.seed = seed, .random = seed * 0x9E3779B97F4A7C15U};
    world.policy = random_policy();
    world.simulation = simulation_new(test_arena, world.policy, ROUTER);
    world.simulation->engine.observe = observe;
    int64_t at = START;
    for (int64_t thread = 1; thread <= THREADS; thread++) {
        const struct event opened = opening(thread, "ann-bot", "");
        simulation_feed(world.simulation, &opened, at);
    }
    for (int i = 0; i < FIRST_MOVES; i++)
        happen(first_move(1 + below(THREADS)), at += random_delay());
    while (!world.broken && take_next())
        continue;
    check_the_end();
    return !world.broken;
}

TEST(random_conversations_keep_the_promises)
{
    const int64_t first = number_from_environment("RJ_SEED", 1),
                  count = number_from_environment("RJ_COUNT", USUAL_COUNT);
    bool sound = true;
    for (int64_t seed = first; sound && seed < first + count; seed++) {
        sound = converse((uint64_t)seed);
        arena_free(test_arena);
        test_arena = arena_new();
    }
    for (size_t state = 0; sound && count >= USUAL_COUNT && state < COUNT_OF(entered); state++)
        EXPECT(entered[state] > 0);
    for (enum verb verb = VERB_ASSIGN; sound && count >= USUAL_COUNT && verb <= VERB_RESOLVE; verb++)
        EXPECT(orders_followed[VIA_COMMAND][verb] > 0 &&
               (verb == VERB_RETRY || orders_followed[VIA_LABEL][verb] > 0));
}
