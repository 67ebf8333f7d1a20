#include "simulate/comparison.h"

#include <stdlib.h>
#include <string.h>

const char *const deed_kind_names[] = {"rule",    "shadow_rule", "handoff", "escalation", "unrouted",
                                       "refusal", "state",       "label",   "unlabel",    "move",
                                       "close",   "reply",       "notice",  NULL};

struct contender {
    struct comparison *comparison;
    enum side side;
    struct simulation *simulation;
};

struct comparison {
    struct arena *arena;
    int64_t since;
    struct contender contenders[SIDE_COUNT];
    struct deeds deeds;
};

void deeds_add(struct arena *arena, struct deeds *deeds, const struct deed *deed)
{
    SCOPED_ARENA(scratch);
    struct buffer key = {.arena = scratch};
    buffer_add_bytes(&key, &(char){(char)('A' + deed->kind)}, 1);
    buffer_add(&key, deed->name);
    struct deed *sum = map_get(&deeds->index, buffer_text(&key));
    if (!sum) {
        const char *const kept_key = text_copy(arena, buffer_text(&key));
        sum = *ARRAY_ADD(arena, deeds) = ARENA_NEW(arena, struct deed);
        *sum = (struct deed){.kind = deed->kind, .name = kept_key + 1};
        map_put(arena, &deeds->index, kept_key, sum);
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        sum->counts[side] += deed->counts[side];
        sum->contents[side] += deed->contents[side];
    }
}

static int by_kind_and_name(const void *left, const void *right)
{
    const struct deed *const a = *(struct deed *const *)left, *const b = *(struct deed *const *)right;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

void deeds_sort(struct deeds *deeds)
{
    if (deeds->count)
        qsort((void *)deeds->items, deeds->count, sizeof *deeds->items, by_kind_and_name);
}

bool deed_differs(const struct deed *deed)
{
    return deed->counts[SIDE_CURRENT] != deed->counts[SIDE_NEW] ||
           deed->contents[SIDE_CURRENT] != deed->contents[SIDE_NEW];
}

static void note(const struct contender *contender, enum deed_kind kind, const char *name, int64_t count,
                 const char *content)
{
    struct deed deed = {.kind = kind, .name = text_or(name, "")};
    deed.counts[contender->side] = count;
    deed.contents[contender->side] = content ? map_hash(content) : 0;
    if (count)
        deeds_add(contender->comparison->arena, &contender->comparison->deeds, &deed);
}

static void note_each(const struct contender *contender, enum deed_kind kind, const struct texts *names)
{
    ARRAY_EACH (name, names)
        note(contender, kind, *name, 1, NULL);
}

static const char *terms_of(struct arena *arena, const struct handoff *handoff)
{
    struct buffer terms = {.arena = arena};
    buffer_format(&terms, "%s %s", text_or(handoff->priority, ""), action_names[handoff->action]);
    ARRAY_EACH (finding, &handoff->findings)
        buffer_format(&terms, "\n%s %s", finding->fingerprint, text_or(finding->severity, ""));
    return buffer_text(&terms);
}

static void note_handoff(const struct contender *contender, const struct simulation_step *step,
                         const struct handoff *handoff)
{
    const struct handoff *const before = thread_handoff(step->situation->thread, handoff->id);
    if (handoff->agent && !handoff->leader && !(before && text_equal(before->agent, handoff->agent)))
        note(contender, DEED_HANDOFF, handoff->agent, 1, terms_of(step->arena, handoff));
    if (before ? before->state == handoff->state : handoff->state == HANDOFF_OPEN)
        return;
    if (handoff->state == HANDOFF_ESCALATED)
        note(contender, DEED_ESCALATION, NULL, 1, NULL);
    else
        note(contender, DEED_STATE, handoff_state_names[handoff->state], 1, NULL);
}

static void note_effect(const struct contender *contender, struct arena *arena, const struct effect *effect)
{
    note_each(contender, DEED_LABEL, &effect->add);
    note_each(contender, DEED_UNLABEL, &effect->remove);
    if (effect->kind == EFFECT_MOVE || effect->kind == EFFECT_CLOSE)
        note(contender, effect->kind == EFFECT_MOVE ? DEED_MOVE : DEED_CLOSE, effect->text, 1, NULL);
    else if (effect->kind == EFFECT_COMMENT)
        note(contender, DEED_REPLY, NULL, 1, effect->text);
    else if (effect_types[effect->kind].is_notice)
        note(contender, DEED_NOTICE,
             text_format(arena, "%s by %s", text_or(effect->agent, "maintainers"),
                         effect_types[effect->kind].name),
             1, NULL);
}

static void observe(void *context, const struct simulation_step *step)
{
    const struct contender *const contender = context;
    const struct decision *const decision = step->decision;
    if (step->situation->now < contender->comparison->since)
        return;
    note_each(contender, DEED_RULE, &decision->ruling.rules);
    note_each(contender, DEED_SHADOW_RULE, &decision->ruling.shadow_rules);
    note(contender, DEED_UNROUTED, NULL, decision->ruling.unrouted, NULL);
    note(contender, DEED_REFUSAL, NULL, decision->ruling.outcome == RULING_REFUSED, NULL);
    ARRAY_EACH (handoff, &decision->thread.handoffs)
        if ((*handoff)->changed)
            note_handoff(contender, step, *handoff);
    ARRAY_EACH (effect, &decision->effects)
        note_effect(contender, step->arena, effect);
}

struct comparison *comparison_new(struct arena *arena, const struct policy *const policies[SIDE_COUNT],
                                  const char *own_login, int64_t since)
{
    struct comparison *const comparison = ARENA_NEW(arena, struct comparison);
    comparison->arena = arena;
    comparison->since = since;
    for (enum side side = SIDE_CURRENT; side < SIDE_COUNT; side++) {
        struct contender *const contender = &comparison->contenders[side];
        const struct simulation_setup setup = {
            .policy = policies[side], .own_login = own_login, .observe = observe, .context = contender};
        *contender = (struct contender){comparison, side, simulation_new(arena, setup)};
    }
    return comparison;
}

void comparison_feed(struct comparison *comparison, const struct event *event, int64_t time)
{
    for (size_t side = 0; side < SIDE_COUNT; side++)
        simulation_feed(comparison->contenders[side].simulation, event, time);
}

const struct deeds *comparison_finish(struct comparison *comparison, int64_t until)
{
    for (size_t side = 0; side < SIDE_COUNT; side++)
        simulation_advance(comparison->contenders[side].simulation, until);
    return &comparison->deeds;
}
