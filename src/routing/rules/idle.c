#include "routing/rules/idle.h"

#include "base/clock.h"
#include "base/digest.h"
#include "routing/handoff/labels.h"
#include "routing/rules/match.h"

/* A thread's time of change may be a little later than that of the write which changed it. */
#define SAME_CHANGE (2 * SECOND)
/* Without an idle rule, activity is noted no more exactly than this, to spare a write for each comment. */
#define ROUGHLY HOUR
/* More than GitHub's clock is behind ours. */
#define CLOCK_MARGIN HOUR

struct event idle_event(struct arena *arena, const struct thread *thread)
{
    const struct last_seen *const seen = &thread->seen;
    struct texts labels = texts_copy(arena, &seen->labels);
    texts_include_all(arena, &labels, &thread->labels);
    return (struct event){
        .type = event_type_of(thread->kind, POST_OPENING, EVENT_IDLE),
        .repository = thread->repository.name,
        .repository_id = thread->repository.id,
        .is_public = thread->repository.is_public,
        .number = thread->number,
        .category = seen->category,
        .category_slug = seen->category_slug,
        .labels = last_seen_labels(arena, seen, &labels),
        .closed = (seen->closed && !thread->reopening) || thread->closing,
        .locked = thread->locked,
        .answered = seen->answered,
        .opening = {thread->id, thread->node_id, thread->author, thread->url, .updated_at = seen->at,
                    .role = seen->author_role},
    };
}

static int64_t due_for(const struct rule *rule, const struct thread *thread)
{
    return clock_after(thread_idle_since(thread), rule_idle_for(rule));
}

int64_t idle_due_at(struct arena *arena, const struct policy *policy, const struct thread *thread)
{
    int64_t due_at = UNLIMITED;
    if (!policy->has_idle_rules || !thread->id || thread->gone ||
        !policy_serves(policy, &thread->repository) || !policy_serves_kind(policy, thread->kind))
        return due_at;
    const struct event event = idle_event(arena, thread);
    struct subject subject = {arena, &event, &(struct reading){0}, .thread = thread};
    ARRAY_EACH (rule, &policy->rules)
        if (rule_idle_for(rule) && due_for(rule, thread) < due_at &&
            !texts_has(&thread->idle.passed, rule->signature) && match_may_take_idle(&subject, policy, rule))
            due_at = due_for(rule, thread);
    return due_at;
}

const char *idle_signature(struct arena *arena, const struct policy *policy)
{
    struct texts parts = texts_copy(arena, &policy->repositories);
    texts_include_all(arena, &parts, &policy->threads);
    ARRAY_EACH (rule, &policy->rules)
        texts_include(arena, &parts, rule->signature);
    return policy->has_idle_rules ? event_hash_text(arena, texts_join(arena, &parts, " ")) : NULL;
}

void idle_take_back(struct draft *draft)
{
    struct thread *const thread = draft->thread;
    struct idle *const idle = &thread->idle;
    if (!idle->ending.count)
        return;
    if (!thread->seen.closed && !thread->close_confirmed)
        thread->closing = false;
    idle->fired = texts_without(draft->arena, &idle->fired, &idle->ending);
    idle->acted_at = idle->earlier_acted_at;
    idle->ending = idle->passed = (struct texts){0};
    if (event_is(draft->event, EVENT_IDLE_LAPSED))
        draft_note(draft, "the thread is read again before an idle rule closes or locks it");
}

static void note_activity(struct draft *draft, int64_t at)
{
    struct idle *const idle = &draft->thread->idle;
    /* What an idle rule has asked for, and is still unsent, is no longer right. */
    draft->decision.drops_idle_writes = idle->acted_at != 0;
    draft->is_activity = true;
    idle_take_back(draft);
    *idle = (struct idle){.active_at = at, .read_at = idle->read_at, .has_work = idle->has_work};
}

/* Whoever set it, a label is a warning if one rule closes for it and another takes it off for anyone. */
static bool is_warning(const struct policy *policy, const char *label)
{
    bool closes = false, takes_off = false;
    ARRAY_EACH (rule, &policy->rules) {
        const struct criterion *const tested = criteria_find(&rule->match, FIELD_THREAD_LABEL);
        if (rule->shadow)
            continue;
        if (rule_idle_for(rule))
            closes |= rule->close && tested && texts_has(&tested->words, label);
        else
            takes_off |= rule_is_for_anyone(rule) && texts_has(&rule->remove_labels, label);
    }
    return closes && takes_off;
}

bool idle_is_undone_by(const struct policy *policy, const struct rule *rule)
{
    ARRAY_EACH (label, &rule->remove_labels)
        if (is_warning(policy, *label))
            return true;
    return false;
}

struct texts idle_removable_labels(const struct draft *draft, const struct rule *rule)
{
    struct texts labels = {0};
    ARRAY_EACH (label, &rule->remove_labels)
        if (draft->is_activity || rule_idle_for(rule) ||
            !(texts_has(&draft->thread->idle.labels, *label) || is_warning(draft->policy, *label)))
            texts_add(draft->arena, &labels, *label);
    return labels;
}

/* No rule has seen the missed event, so none has taken the warning back. */
static bool take_missed_activity(struct draft *draft, const struct last_seen *before)
{
    const struct event *const event = draft->event;
    struct idle *const idle = &draft->thread->idle;
    const int64_t explained = MAX(MAX(before->at, idle->active_at), event->own_comment_at) + SAME_CHANGE;
    const int64_t at =
        MAX(event->last_comment_at, event->opening.updated_at > explained ? event->opening.updated_at : 0);
    if (at <= idle->active_at)
        return false;
    struct texts warnings = texts_copy(draft->arena, &idle->labels);
    /* If the label is new, setting it may be all that has happened. */
    ARRAY_EACH (label, &event->labels)
        if ((event->last_comment_at > idle->active_at || texts_has(&before->labels, *label)) &&
            is_warning(draft->policy, *label))
            texts_include(draft->arena, &warnings, *label);
    note_activity(draft, at);
    draft_note(draft, "GitHub shows activity at %s", clock_format(draft->arena, at));
    effect_fold(draft->arena, &draft->labels, &(struct effect){.remove = warnings});
    return warnings.count > 0;
}

/* The other rules' clocks run from when a reply stands. An event that was made from the store can't tell. */
static bool awaits_warning(struct draft *draft)
{
    const struct event *const event = draft->event;
    struct idle *const idle = &draft->thread->idle;
    if (!idle->warned_after || !event->editor)
        return false;
    if (event->own_comment_at < idle->warned_after) {
        draft_note(draft, "the reply of an idle rule is not on GitHub, so no other acts");
        idle->acted_at = draft->situation->now;
        return true;
    }
    if (event->own_comment_at > idle->acted_at + MINUTE)
        idle->acted_at = event->own_comment_at;
    idle->warned_after = 0;
    return false;
}

bool idle_follow(struct draft *draft)
{
    const struct event *const event = draft->event;
    const struct reading *const reading = draft->reading;
    struct thread *const thread = draft->thread;
    const struct last_seen before = thread->seen;
    const bool is_exact = draft->policy->has_idle_rules;
    if (event->is_repeat)
        return true;
    struct texts labels = {0};
    ARRAY_EACH (label, &event->labels)
        if (labels_parse(draft->policy, *label, &(const char *){NULL}) == LABEL_FOREIGN)
            texts_add(draft->arena, &labels, *label);
    last_seen_follow(draft->arena, &thread->seen, event, &labels, is_exact);
    if (event_is(event, EVENT_IDLE)) {
        thread->idle.read_at = draft->situation->now;
        return !take_missed_activity(draft, &before) && !awaits_warning(draft);
    }
    /* The router's own label or close may be what a rule has waited for. */
    if (thread->seen.at != before.at)
        thread->idle.passed = (struct texts){0};
    /* A backfill may show an old post with the thread's present time, which is that of the router's last
     * write. */
    const bool has_known_time = draft->situation->facts.is_backfill && event->opening.updated_at <= before.at;
    const int64_t at = MAX(reading_moment(event).at, has_known_time ? 0 : event->opening.updated_at);
    const int64_t least =
        thread->idle.active_at +
        (!is_exact && !thread->idle.acted_at ? ROUGHLY : draft->situation->facts.is_history);
    if (event_type_webhook(event->type) && (at >= least || !thread->idle.active_at) &&
        (!thread->idle.active_at || (!reading->own_effect && !reading->own_action)))
        note_activity(draft, at);
    return true;
}

/* The rules that were due have had their turn. An action starts the others' clocks anew. */
static void note_turn(struct draft *draft)
{
    struct idle *const idle = &draft->thread->idle;
    const struct ruling *const ruling = &draft->decision.ruling;
    const int64_t now = draft->situation->now;
    struct texts fired = texts_copy(draft->arena, &idle->fired),
                 passed = texts_copy(draft->arena, &idle->passed), ending = {0};
    ARRAY_EACH (rule, &draft->policy->rules) {
        if (!rule_idle_for(rule) || due_for(rule, draft->thread) > now)
            continue;
        texts_include(draft->arena, &passed, rule->signature);
        /* One without actions shields its threads from the later rules, each time. */
        if (!texts_has(&ruling->rules, rule->name) || !rule_has_actions(rule))
            continue;
        texts_include(draft->arena, &fired, rule->name);
        if (rule->close || rule->lock)
            texts_add(draft->arena, &ending, rule->name);
        else if (rule->reply && !rule->handoff)
            idle->warned_after = due_for(rule, draft->thread) - MIN(rule_idle_for(rule) / 2, CLOCK_MARGIN);
    }
    idle->fired = fired;
    idle->passed = passed;
    draft->decision.idle_rule_acted = ruling->rules.count && draft->acted;
    if (!draft->decision.idle_rule_acted)
        return;
    idle->ending = ending;
    idle->ending_signature = ending.count ? idle_signature(draft->arena, draft->policy) : NULL;
    idle->earlier_acted_at = ending.count ? idle->acted_at : 0;
    idle->acted_at = now;
    idle->passed = (struct texts){0};
    idle->labels = texts_copy(draft->arena, &idle->labels);
    texts_include_all(draft->arena, &idle->labels, &draft->labels.add);
}

void idle_settle(struct draft *draft)
{
    struct thread *const thread = draft->thread;
    const struct texts certain = texts_without(draft->arena, &draft->labels.add, &draft->labels.if_known);
    last_seen_change(draft->arena, &thread->seen, &certain, &draft->labels.remove);
    if (thread->detail != DETAIL_NONE) {
        const bool has_work = thread_has_work(thread);
        if (has_work != thread->idle.has_work)
            thread->idle.passed = (struct texts){0};
        if (has_work && !thread->idle.has_work && !thread->seen.closed && !event_is(draft->event, EVENT_IDLE))
            idle_take_back(draft);
        thread->idle.has_work = has_work;
    }
    if (event_is(draft->event, EVENT_IDLE) && !draft->decision.look_up_key)
        note_turn(draft);
    draft->decision.idle_due_at = idle_due_at(draft->arena, draft->policy, thread);
}
