#include "routing/rules/thread_actions.h"

#include "routing/handoff/labels.h"
#include "routing/rules/idle.h"
#include "routing/rules/template.h"

/* A post must not be able to set a label that steers work. */
static bool steers_work(struct arena *arena, const struct policy *policy, const char *label)
{
    ARRAY_EACH (rule, &policy->rules)
        ARRAY_EACH (criterion, &rule->match)
            if ((rule->handoff || rule->escalate) &&
                (criterion->field == FIELD_LABEL_ADDED || criterion->field == FIELD_THREAD_LABEL) &&
                texts_has(&criterion->words, label))
                return true;
    /* An agent that the configuration has lost may still poll for its label, or come back. */
    return labels_parse(policy, label, &(const char *){NULL}) != LABEL_FOREIGN ||
           text_starts(label, labels_of_handoff(arena, policy, ""));
}

static void change_labels(struct draft *draft, struct subject *subject, const struct rule *rule)
{
    struct effect change = {.remove = idle_removable_labels(draft, rule)};
    ARRAY_EACH (label, &rule->labels) {
        if (!template_has_fields(*label)) {
            texts_include(draft->arena, &change.add, *label);
            continue;
        }
        const struct texts made = template_labels(subject, draft->policy, *label);
        ARRAY_EACH (name, &made)
            if (!steers_work(draft->arena, draft->policy, *name) && !texts_has(&rule->labels, *name)) {
                texts_include(draft->arena, &change.add, *name);
                texts_include(draft->arena, &change.if_known, *name);
            }
    }
    effect_fold(draft->arena, &draft->labels, &change);
}

static void move(struct draft *draft, const struct rule *rule)
{
    const struct event *const event = draft->event;
    const bool is_there = text_equal_nocase(rule->category, event->category) ||
                          text_equal_nocase(rule->category, event->category_slug);
    /* An earlier move to another category may not have reached GitHub yet. */
    if (!is_there || !text_equal_nocase(rule->category, text_or(draft->thread->category, rule->category))) {
        draft->thread->category = rule->category;
        draft_effect(draft, effect_folding(EFFECT_MOVE, rule->category));
    }
}

static void change_state(struct draft *draft, const struct rule *rule)
{
    struct thread *const thread = draft->thread;
    const bool is_closed = thread->closing || (draft->event->closed && !thread->reopening);
    if (rule->close && !is_closed) {
        const enum close_reason reason = close_reason_named(rule->close);
        thread->closing = true;
        thread->reopening = thread->close_confirmed = false;
        draft_effect(draft,
                     effect_folding(EFFECT_CLOSE, thread->kind->close_reasons[reason ? reason : CLOSE_DONE]));
    } else if (rule->reopen && is_closed && !thread->pull.state.is_merged) {
        thread->closing = false;
        thread->reopening = true;
        draft_effect(draft, effect_folding(EFFECT_REOPEN, NULL));
    }
}

void thread_actions_apply(struct draft *draft, struct subject *subject, const struct rule *rule,
                          struct settled *settled)
{
    const struct event *const event = draft->event;
    change_labels(draft, subject, rule);
    if (rule->category && event->type->thread->has_categories && !event->comment.id && !settled->category) {
        settled->category = true;
        move(draft, rule);
    }
    if ((rule->close || rule->reopen) && !settled->state) {
        settled->state = true;
        change_state(draft, rule);
    }
    if (rule->react && !event_is(event, EVENT_DELETED))
        draft_react(draft, event->comment.id ? event->comment.node_id : draft->thread->node_id,
                    reaction_contents[names_find(reaction_names, rule->react)]);
    if (rule->lock && !event->locked)
        draft_effect(draft, effect_folding(EFFECT_LOCK, NULL));
}
