#include "simulate/simulation.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/map.h"

/* Each record has an arena to itself, so that a new version frees the old. */
struct kept_post {
    struct arena *arena;
    struct post_memory memory;
};

struct kept_thread {
    struct arena *arena;
    struct thread thread;
    ARRAY(struct kept_handoff *) handoffs;
};

struct kept_handoff {
    struct arena *arena;
    struct handoff handoff;
    struct kept_thread *home;
    size_t serial; /* the older has the lower */
    bool indexed;
    ARRAY(struct kept_handoff *) followers;
};

/* Handoffs in the order of a key, and then of their age. */
struct line {
    struct place {
        int64_t key;
        struct kept_handoff *kept;
    } * items;
    size_t count, capacity;
};

/* When something happened within the last hour, oldest first. */
struct hour {
    int64_t *items;
    size_t count, capacity;
};

struct desk {
    int64_t offered;
    struct hour offers;
    struct line queue;
};

/* The handoffs of a repository that have one fingerprint. */
struct sightings {
    struct sighting {
        const struct kept_handoff *kept;
        size_t finding;
    } * items;
    size_t count, capacity;
};

struct simulation {
    struct arena *arena;
    struct arena *scratch; /* of the decision that is being saved */
    struct simulation_setup setup;
    int64_t now;
    struct map threads, posts, handoffs, sightings;
    struct desk *desks; /* in the order of the policy's agents */
    struct line deadlines;
    struct hour untrusted_replies;
};

static bool stands_before(struct place a, struct place b)
{
    return a.key != b.key ? a.key < b.key : a.kept->serial < b.kept->serial;
}

static void line_change(struct arena *arena, struct line *line, struct place place, bool enters)
{
    size_t at = 0;
    for (size_t end = line->count; at < end;) {
        const size_t middle = at + (end - at) / 2;
        if (stands_before(line->items[middle], place))
            at = middle + 1;
        else
            end = middle;
    }
    if (enters) {
        (void)ARRAY_ADD(arena, line);
        memmove(&line->items[at + 1], &line->items[at], (line->count - 1 - at) * sizeof place);
        line->items[at] = place;
    } else {
        memmove(&line->items[at], &line->items[at + 1], (--line->count - at) * sizeof place);
    }
}

static int64_t hour_count(struct hour *hour, int64_t now)
{
    size_t past = 0;
    while (past < hour->count && hour->items[past] + HOUR <= now)
        past++;
    hour->count -= past;
    if (past)
        memmove(hour->items, hour->items + past, hour->count * sizeof *hour->items);
    return (int64_t)hour->count;
}

/* The record under a key, which starts out zeroed. */
static void *obtain(struct simulation *simulation, struct map *map, const char *key, size_t size)
{
    void *record = map_get(map, key);
    if (!record) {
        record = arena_alloc(simulation->arena, size);
        map_put(simulation->arena, map, text_copy(simulation->arena, key), record);
    }
    return record;
}

static void free_version(void *arena)
{
    arena_free(arena);
}

static void free_last_version(void *home)
{
    arena_free(*(struct arena **)home);
}

/* Copies by way of the shape, so that the simulation remembers just what a store does. */
static void keep_version(struct simulation *simulation, struct arena **home, const struct shape *shape,
                         const void *version, void *kept)
{
    /* The decision still points into the old version. */
    if (*home)
        arena_defer(simulation->scratch, free_version, *home);
    else
        arena_defer(simulation->arena, free_last_version, home);
    *home = arena_new();
    record_from_json(*home, shape, record_to_json(*home, shape, version), kept);
}

static struct desk *desk_of(const struct simulation *simulation, const char *name)
{
    const struct agent *const agent = policy_agent(simulation->setup.policy, name);
    return agent ? &simulation->desks[agent - simulation->setup.policy->agents.items] : NULL;
}

static struct load load_at(const struct simulation *simulation, struct desk *desk)
{
    return (struct load){desk->offered, hour_count(&desk->offers, simulation->now), desk->queue.count > 0};
}

/* Enters a handoff in the deadlines and its agent's load, or takes it out. */
static void book(struct simulation *simulation, struct kept_handoff *kept, bool enters)
{
    const struct handoff *const handoff = &kept->handoff;
    struct desk *const desk = desk_of(simulation, handoff->agent);
    if (handoff->due_at && handoff->due_at != UNLIMITED)
        line_change(simulation->arena, &simulation->deadlines, (struct place){handoff->due_at, kept}, enters);
    if (desk && handoff->state == HANDOFF_QUEUED)
        line_change(simulation->arena, &desk->queue, (struct place){severity_rank(handoff->priority), kept},
                    enters);
    if (desk && handoff_is_offered(handoff))
        desk->offered += enters ? 1 : -1;
}

static const char *sighting_key(struct arena *arena, int64_t repository_id, const char *fingerprint)
{
    return text_format(arena, "%" PRId64 " %s", repository_id, fingerprint);
}

static void index_findings(struct simulation *simulation, struct kept_handoff *kept)
{
    kept->indexed = true;
    for (size_t i = 0; i < kept->handoff.findings.count; i++) {
        const char *const key = sighting_key(simulation->scratch, kept->home->thread.repository_id,
                                             kept->handoff.findings.items[i].fingerprint);
        struct sightings *const seen = obtain(simulation, &simulation->sightings, key, sizeof *seen);
        *ARRAY_ADD(simulation->arena, seen) = (struct sighting){kept, i};
    }
}

static void save_handoff(struct simulation *simulation, struct kept_thread *home,
                         const struct handoff *handoff)
{
    struct kept_handoff *const kept = obtain(simulation, &simulation->handoffs, handoff->id, sizeof *kept);
    if (kept->home) {
        book(simulation, kept, false);
    } else {
        kept->home = home;
        kept->serial = simulation->handoffs.count;
        *ARRAY_ADD(simulation->arena, &home->handoffs) = kept;
        struct kept_handoff *const leader =
            handoff->leader ? map_get(&simulation->handoffs, handoff->leader) : NULL;
        if (leader)
            *ARRAY_ADD(simulation->arena, &leader->followers) = kept;
    }
    keep_version(simulation, &kept->arena, &handoff_shape, handoff, &kept->handoff);
    kept->handoff.due_at = handoff->due_at;
    book(simulation, kept, true);
    if (!kept->indexed && !handoff->leader)
        index_findings(simulation, kept);
}

static void save_thread(struct simulation *simulation, const struct thread *thread)
{
    struct kept_thread *const kept =
        obtain(simulation, &simulation->threads, text_number(simulation->scratch, thread->id), sizeof *kept);
    keep_version(simulation, &kept->arena, &thread_shape, thread, &kept->thread);
    ARRAY_EACH (handoff, &thread->handoffs)
        if ((*handoff)->changed)
            save_handoff(simulation, kept, *handoff);
    ARRAY_EACH (each, &kept->handoffs)
        *ARRAY_ADD(kept->arena, &kept->thread.handoffs) = &(*each)->handoff;
}

static const char *post_key(struct arena *arena, const struct event *event)
{
    return text_format(arena, "%s %" PRId64, event->comment.id ? "comment" : "discussion",
                       event_post(event)->id);
}

static void save(struct simulation *simulation, const struct event *event, const struct decision *decision)
{
    if (!decision->thread.id)
        return;
    save_thread(simulation, &decision->thread);
    const struct post_memory *const post = &decision->post;
    const char *const key = post_key(simulation->scratch, event);
    if (post->edited_at || post->deleted || post->done.count || map_get(&simulation->posts, key)) {
        struct kept_post *const kept = obtain(simulation, &simulation->posts, key, sizeof *kept);
        keep_version(simulation, &kept->arena, &post_memory_shape, post, &kept->memory);
    }
    ARRAY_EACH (agent, &decision->offers)
        *ARRAY_ADD(simulation->arena, &desk_of(simulation, *agent)->offers) = simulation->now;
    for (int64_t i = 0; i < decision->untrusted_replies; i++)
        *ARRAY_ADD(simulation->arena, &simulation->untrusted_replies) = simulation->now;
}

static void gather_facts(struct simulation *simulation, struct situation *situation)
{
    struct arena *const arena = simulation->scratch;
    struct facts *const facts = &situation->facts;
    struct load *const loads = arena_alloc(arena, situation->policy->agents.count * sizeof *loads);
    for (size_t i = 0; i < situation->policy->agents.count; i++)
        loads[i] = load_at(simulation, &simulation->desks[i]);
    facts->loads = loads;
    facts->untrusted_replies_this_hour = hour_count(&simulation->untrusted_replies, simulation->now);

    const int64_t repository_id =
        situation->thread->id ? situation->thread->repository_id : situation->event->repository_id;
    const struct texts fingerprints = decide_fingerprints(arena, situation);
    ARRAY_EACH (fingerprint, &fingerprints) {
        const struct sightings *const seen =
            map_get(&simulation->sightings, sighting_key(arena, repository_id, *fingerprint));
        for (size_t i = 0; seen && i < seen->count; i++) {
            const struct kept_handoff *const kept = seen->items[i].kept;
            if (&kept->home->thread != situation->thread)
                facts_add_precedents(arena, facts, &kept->handoff,
                                     &kept->handoff.findings.items[seen->items[i].finding]);
        }
    }
}

static struct situation situation_of(struct simulation *simulation, const struct event *event)
{
    static const struct thread no_thread;
    static const struct post_memory no_memory;
    struct arena *const arena = simulation->scratch;
    const struct kept_handoff *const subject =
        event->handoff.id ? map_get(&simulation->handoffs, event->handoff.id) : NULL;
    const struct thread *const thread =
        subject ? &subject->home->thread : simulation_thread(simulation, event->opening.id);
    const struct kept_post *const post = map_get(&simulation->posts, post_key(arena, event));
    struct reading *const reading = ARENA_NEW(arena, struct reading);
    struct situation situation = {
        .policy = simulation->setup.policy,
        .event = event,
        .thread = thread ? thread : &no_thread,
        .post = post ? &post->memory : &no_memory,
        .reading = reading,
        .facts.told_at = subject ? subject->handoff.offered_at : 0,
        .now = simulation->now,
    };
    *reading = reading_of(arena, situation.policy, event, situation.thread, simulation->setup.own_login);
    gather_facts(simulation, &situation);
    return situation;
}

static void take(struct simulation *simulation, const struct event *event);

static void tell_followers(struct simulation *simulation, const struct ending *ending)
{
    const struct kept_handoff *const leader = map_get(&simulation->handoffs, ending->handoff_id);
    for (size_t i = 0; i < leader->followers.count; i++) {
        const struct handoff *const follower = &leader->followers.items[i]->handoff;
        if (handoff_awaits_leader(follower))
            take(simulation,
                 &(struct event){
                     .type = INTERNAL_EVENT(EVENT_LEADER_ENDED),
                     .handoff = {.id = follower->id, .state = ending->state, .news = ending->news},
                 });
    }
}

static void take(struct simulation *simulation, const struct event *event)
{
    SCOPED_ARENA(arena);
    simulation->scratch = arena;
    struct situation before = situation_of(simulation, event);
    /* Saving replaces the thread and the post's memory, which the observer is to see as they were. */
    const struct thread thread = thread_copy(arena, before.thread);
    const struct post_memory post = *before.post;
    before.thread = &thread;
    before.post = &post;

    struct trace trace = {0};
    const struct decision decision = decide(arena, &before, simulation->setup.traced ? &trace : NULL);
    save(simulation, event, &decision);
    simulation->scratch = NULL;
    simulation->setup.observe(simulation->setup.context,
                              &(struct simulation_step){arena, &before, &decision, &trace});
    ARRAY_EACH (ending, &decision.endings)
        tell_followers(simulation, ending);
}

/* Decides one thing that is due now, if there is any. Room comes first: it may spare a handoff its deadline.
 */
static bool take_what_is_due(struct simulation *simulation)
{
    const struct policy *const policy = simulation->setup.policy;
    for (size_t i = 0; i < policy->agents.count; i++) {
        struct desk *const desk = &simulation->desks[i];
        const struct load load = load_at(simulation, desk);
        if (load.has_queue && load_has_room(&load, &policy->agents.items[i], &policy->limits)) {
            take(simulation, &(struct event){.type = INTERNAL_EVENT(EVENT_ROOM),
                                             .handoff.id = desk->queue.items->kept->handoff.id});
            return true;
        }
    }
    const struct line *const deadlines = &simulation->deadlines;
    if (!deadlines->count || deadlines->items->key > simulation->now)
        return false;
    take(simulation, &(struct event){.type = INTERNAL_EVENT(EVENT_DEADLINE),
                                     .handoff.id = deadlines->items->kept->handoff.id});
    return true;
}

struct simulation *simulation_new(struct arena *arena, struct simulation_setup setup)
{
    struct simulation *const simulation = ARENA_NEW(arena, struct simulation);
    simulation->arena = arena;
    simulation->setup = setup;
    simulation->desks = arena_alloc(arena, setup.policy->agents.count * sizeof *simulation->desks);
    return simulation;
}

void simulation_advance(struct simulation *simulation, int64_t until)
{
    for (;;) {
        if (take_what_is_due(simulation))
            continue;
        const int64_t next = MIN(simulation_next_due(simulation), until);
        if (next <= simulation->now || next == UNLIMITED)
            return;
        simulation->now = next;
    }
}

void simulation_feed(struct simulation *simulation, const struct event *event, int64_t time)
{
    simulation_advance(simulation, time);
    take(simulation, event);
    simulation_advance(simulation, simulation->now);
}

int64_t simulation_now(const struct simulation *simulation)
{
    return simulation->now;
}

int64_t simulation_next_due(const struct simulation *simulation)
{
    int64_t next = simulation->deadlines.count ? simulation->deadlines.items->key : UNLIMITED;
    for (size_t i = 0; i < simulation->setup.policy->agents.count; i++) {
        const struct desk *const desk = &simulation->desks[i];
        if (desk->queue.count && desk->offers.count)
            next = MIN(next, desk->offers.items[0] + HOUR);
    }
    return next;
}

const struct thread *simulation_thread(const struct simulation *simulation, int64_t id)
{
    SCOPED_ARENA(arena);
    const struct kept_thread *const kept = map_get(&simulation->threads, text_number(arena, id));
    return kept ? &kept->thread : NULL;
}
