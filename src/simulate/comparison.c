#include "simulate/comparison.h"

#include <string.h>

const char *const consequence_kind_names[] = {
    "rule",   "shadow_rule", "handoff",        "escalation", "unrouted", "refusal",
    "state",  "label",       "label_if_known", "unlabel",    "move",     "close",
    "reopen", "lock",        "react",          "reply",      "notice",   NULL};

void consequences_add(struct arena *arena, struct consequences *consequences,
                      const struct consequence *consequence)
{
    SCOPED_ARENA(scratch);
    const char *const key = text_format(scratch, "%c%s", 'A' + consequence->kind, consequence->name);
    struct consequence *sum = map_get(&consequences->index, key);
    if (!sum) {
        const char *const kept_key = text_copy(arena, key);
        sum = *ARRAY_ADD(arena, consequences) = ARENA_NEW(arena, struct consequence);
        *sum = (struct consequence){.kind = consequence->kind, .name = kept_key + 1};
        map_put(arena, &consequences->index, kept_key, sum);
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        sum->counts[side] += consequence->counts[side];
        sum->contents[side] += consequence->contents[side];
    }
}

static int by_kind_and_name(const void *left, const void *right)
{
    const struct consequence *const a = *(struct consequence *const *)left;
    const struct consequence *const b = *(struct consequence *const *)right;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

void consequences_sort(struct consequences *consequences)
{
    ARRAY_SORT(consequences, by_kind_and_name);
}

bool consequence_differs(const struct consequence *consequence)
{
    return consequence->counts[SIDE_CURRENT] != consequence->counts[SIDE_NEW] ||
           consequence->contents[SIDE_CURRENT] != consequence->contents[SIDE_NEW];
}

static void note(struct contender *contender, enum consequence_kind kind, const char *name, int64_t count,
                 const char *content)
{
    struct consequence consequence = {.kind = kind, .name = text_or(name, "")};
    consequence.counts[contender->side] = count;
    consequence.contents[contender->side] = content ? map_hash(content) : 0;
    if (count)
        consequences_add(contender->arena, contender_thread(contender, contender->thread_key), &consequence);
}

static void note_each(struct contender *contender, enum consequence_kind kind, const struct texts *names)
{
    ARRAY_EACH (name, names)
        note(contender, kind, *name, 1, NULL);
}

static const char *terms_of(struct arena *arena, const struct handoff *handoff)
{
    struct buffer terms = {.arena = arena};
    buffer_format(&terms, "%s %s %s %s", text_or(handoff->priority, ""), action_names[handoff->action],
                  done_when_names[handoff->terms.done_when], text_or(handoff->terms.instructions, ""));
    ARRAY_EACH (finding, &handoff->findings)
        buffer_format(&terms, "\n%s %s", finding->fingerprint, text_or(finding->severity, ""));
    return buffer_text(&terms);
}

static void note_handoff(struct contender *contender, const struct step *step, const struct handoff *handoff)
{
    const struct handoff *const before = thread_handoff(step->situation->thread, handoff->id);
    if (handoff->agent && !handoff->leader && !(before && text_equal(before->agent, handoff->agent)))
        note(contender, CONSEQUENCE_HANDOFF, handoff->agent, 1, terms_of(step->arena, handoff));
    const enum handoff_state was = before ? before->state : HANDOFF_QUEUED;
    if ((before && was == handoff->state) || (was == HANDOFF_QUEUED && handoff->state == HANDOFF_OPEN))
        return;
    if (handoff->state == HANDOFF_ESCALATED)
        note(contender, CONSEQUENCE_ESCALATION, NULL, 1, NULL);
    else
        note(contender, CONSEQUENCE_STATE, handoff_state_names[handoff->state], 1, NULL);
}

static void note_effect(struct contender *contender, struct arena *arena, const struct effect *effect)
{
    const struct texts certain = texts_without(arena, &effect->add, &effect->if_known);
    note_each(contender, CONSEQUENCE_LABEL, &certain);
    ARRAY_EACH (label, &effect->if_known)
        note(contender, CONSEQUENCE_KNOWN_LABEL, NULL, 1, *label);
    note_each(contender, CONSEQUENCE_UNLABEL, &effect->remove);
    if (effect->kind == EFFECT_MOVE || effect->kind == EFFECT_CLOSE)
        note(contender, effect->kind == EFFECT_MOVE ? CONSEQUENCE_MOVE : CONSEQUENCE_CLOSE, effect->text, 1,
             NULL);
    else if (effect->kind == EFFECT_REOPEN || effect->kind == EFFECT_LOCK)
        note(contender, effect->kind == EFFECT_LOCK ? CONSEQUENCE_LOCK : CONSEQUENCE_REOPEN, NULL, 1, NULL);
    else if (effect->kind == EFFECT_REACT)
        note(contender, CONSEQUENCE_REACT, effect_reaction(effect), 1, NULL);
    else if (effect->kind == EFFECT_COMMENT)
        note(contender, CONSEQUENCE_REPLY, NULL, 1, effect->text);
    else if (effect_types[effect->kind].is_notice)
        note(contender, CONSEQUENCE_NOTICE,
             text_format(arena, "%s by %s", text_or(effect->agent, "maintainers"),
                         effect_types[effect->kind].name),
             1, NULL);
}

static void observe(void *context, const struct step *step)
{
    struct contender *const contender = context;
    const struct decision *const decision = step->decision;
    if (step->situation->now < contender->since)
        return;
    contender->thread_key = step->entry->thread_key;
    note_each(contender, CONSEQUENCE_RULE, &decision->ruling.rules);
    note_each(contender, CONSEQUENCE_SHADOW_RULE, &decision->ruling.shadow_rules);
    note(contender, CONSEQUENCE_UNROUTED, NULL, decision->ruling.unrouted, NULL);
    note(contender, CONSEQUENCE_REFUSAL, NULL, decision->ruling.outcome == RULING_REFUSED, NULL);
    ARRAY_EACH (handoff, &decision->thread.handoffs)
        if ((*handoff)->changed)
            note_handoff(contender, step, *handoff);
    ARRAY_EACH (effect, &decision->effects)
        note_effect(contender, step->arena, effect);
}

struct consequences *contender_thread(struct contender *contender, int64_t key)
{
    while (contender->threads.count <= (size_t)key)
        *ARRAY_ADD(contender->arena, &contender->threads) = (struct consequences){0};
    return &contender->threads.items[key];
}

void contender_start(struct contender *contender, const struct policy *policy, const char *own_login)
{
    contender->simulation = simulation_new(contender->arena, policy, own_login);
    contender->simulation->engine.observe = observe;
    contender->simulation->engine.context = contender;
}
