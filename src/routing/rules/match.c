#include "routing/rules/match.h"

#include <string.h>

#include "base/clock.h"

/* A backfill makes up for missed posts. An older one may be from before the rule, and people have let it
 * stand. */
#define BACKFILL_CLOSES_WITHIN (7 * DAY)

const char *const trace_result_names[] = {"matched", "shadow",      "failed", "vetoed",
                                          "skipped", "not reached", NULL};

/* The result of a rule's criteria on the post as a whole. They are tested once for all its findings. */
struct post_result {
    bool known;
    bool may_veto;
    const struct criterion *failed;
    struct texts found; /* by that criterion, once it is traced */
    /* For the trace: a guess about a form's answer that "match" rests on, and one that "unless" does. */
    const char *doubt, *veto_doubt;
};

struct last_default {
    const char **words;
    bool held;
};

struct matcher {
    struct subject *subject;
    const struct policy *policy;
    const struct rule *rule; /* that is being tried */
    struct trace *trace;
    struct matches matches;
    bool gave_up;
    struct last_default *defaults; /* by field */
};

bool match_word(enum field field, const char *value, const char *word)
{
    if (field == FIELD_REPOSITORY)
        return wildcard_fits(word, value);
    if (field == FIELD_CAMPAIGN_PREFIX)
        return text_starts(value, word);
    return field == FIELD_LABEL_CONTAINS ? text_contains(value, word) : text_equal_nocase(value, word);
}

static bool value_fits(const struct criterion *criterion, const char *value, bool *gave_up)
{
    ARRAY_EACH (pattern, &criterion->patterns) {
        const enum pattern_result result = pattern_find(*pattern, value, strlen(value), 0, NULL, 0);
        *gave_up |= result == PATTERN_TOO_COSTLY;
        if (result == PATTERN_FOUND)
            return true;
    }
    for (size_t i = 0; !criterion->patterns.count && i < criterion->words.count; i++)
        if (match_word(criterion->field, value, criterion->words.items[i]))
            return true;
    return false;
}

/* Sets an unset doubt if the answer rests on a guess about a form. */
static bool holds(struct matcher *matcher, const struct criterion *criterion, const char **doubt)
{
    const struct subject *const subject = matcher->subject;
    if (criterion->field == FIELD_IDLE_FOR)
        return subject->now - thread_idle_since(subject->thread) >= criterion->duration;
    const struct texts values = subject_values(matcher->subject, criterion);
    ARRAY_EACH (value, &values) {
        if (!value_fits(criterion, *value, &matcher->gave_up))
            continue;
        const char *const guess = matcher->trace && criterion->field == FIELD_FORM
                                      ? form_doubt(subject_form(matcher->subject), criterion->path, *value)
                                      : NULL;
        if (guess && !*doubt)
            *doubt = text_format(matcher->subject->arena, "the answer to \"%s\" %s", criterion->path, guess);
        return true;
    }
    /* A guarded path may be among those that GitHub did not list. */
    if (criterion->field == FIELD_PATHS && matcher->subject->thread->pull.files.is_partial &&
        matcher->rule->escalate && criterion == criteria_find(&matcher->rule->match, FIELD_PATHS)) {
        *doubt = "GitHub's list of changed files is incomplete";
        return true;
    }
    /* A field without a value is as good as empty, so that a rule can ask for an unanswered question. */
    return !values.count && criterion->path && value_fits(criterion, "", &matcher->gave_up);
}

static const struct criterion *first_failing(struct matcher *matcher, const struct criteria *criteria,
                                             bool of_finding, const char **doubt)
{
    ARRAY_EACH (criterion, criteria) {
        const enum field field = criterion->field;
        if (of_finding !=
            (field == FIELD_SEVERITY || field == FIELD_LABEL_CONTAINS || field == FIELD_FINDING_TITLE))
            continue;
        /* Nearly all rules share their defaults, so the last answer for each field is kept. */
        struct last_default *const last =
            criterion->is_default && !of_finding ? &matcher->defaults[field] : NULL;
        if (last && last->words != criterion->words.items)
            *last = (struct last_default){criterion->words.items, holds(matcher, criterion, doubt)};
        if (!(last ? last->held : holds(matcher, criterion, doubt)))
            return criterion;
    }
    return NULL;
}

static const char *reason_to_skip_idle(const struct subject *subject, const struct rule *rule)
{
    const struct thread *const thread = subject->thread;
    if (texts_has(&thread->idle.fired, rule->name))
        return "it has acted, and nobody has touched the thread since";
    if (rule->shadow && texts_has(&thread->idle.passed, rule->signature))
        return "it is a shadow, and has had its turn";
    if ((rule->close || rule->lock) && !subject->event->closed && thread_has_work(thread))
        return "the thread has an unfinished or escalated handoff";
    return NULL;
}

static const char *reason_to_skip(const struct matcher *matcher, const struct rule *rule)
{
    const struct subject *const subject = matcher->subject;
    const struct reading *const reading = subject->reading;
    const struct event *const event = subject->event;
    const char *const agent = subject_agent(subject, matcher->policy, rule);
    const struct pull *const pull = &subject->thread->pull;
    const char *const reason = rule_idle_for(rule) ? reason_to_skip_idle(subject, rule) : NULL;
    if (reason)
        return reason;
    if (subject->is_backfill && (rule->close || rule->lock) && !rule->handoff && !rule->escalate &&
        subject->now - reading_moment(event).at > BACKFILL_CLOSES_WITHIN)
        return "a backfill closes and locks nothing for what happened over a week ago";
    if (rule->escalate && !rule->handoff && !event->comment.id &&
        (texts_has(&pull->cleared, rule->name) || (pull->is_approved && rule_tests_paths(rule))))
        return "a maintainer has approved this commit";
    if (!rule->handoff)
        return NULL;
    if (!agent)
        return event->type->thread->has_commits ? "no one agent is the pull request's author"
                                                : "only a pull request has an agent for its author";
    if (reading->would_launder && !rule_is_for_anyone(rule))
        return "a login that is only in \"trusted\" cannot hand on a stranger's post";
    if (reading->is_verdict)
        return NULL;
    if (reading->text_trusted && text_equal_nocase(agent, reading->from))
        return "it would hand the finding to its own sender";
    if (reading->to && !text_equal_nocase(agent, reading->to) && !criteria_find(&rule->match, FIELD_TO))
        return "the message names another agent, and the rule does not match on \"to\"";
    return NULL;
}

/* What the rule asks for that this kind of thread does not have; or NULL. */
static const char *passed_over(const struct subject *subject, const struct rule *rule)
{
    const struct thread_kind *const kind = subject->event->type->thread;
    if (rule->category && !kind->has_categories)
        return text_format(subject->arena, "its category is passed over: no %s has one", kind->noun);
    return NULL;
}

static struct trace_step *add_step(struct matcher *matcher, const struct rule *rule, enum trace_result result,
                                   const char *why)
{
    if (!matcher->trace)
        return NULL;
    struct trace_step *const step = ARRAY_ADD(matcher->subject->arena, matcher->trace);
    *step =
        (struct trace_step){.rule = rule, .finding = matcher->subject->finding, .result = result, .why = why};
    return step;
}

static struct texts redacted_values(const struct matcher *matcher, const struct criterion *criterion)
{
    struct arena *const arena = matcher->subject->arena;
    struct texts values = subject_values(matcher->subject, criterion), redacted = {0};
    if (criterion->field == FIELD_ON || criterion->field == FIELD_TYPE)
        values.count = MIN(values.count, 1U);
    for (size_t i = 0; i < values.count && redacted.count <= TRACE_MOST_VALUES; i++) {
        SCOPED_ARENA(scratch);
        const char *const whole = redact_text(scratch, matcher->policy->redactor, values.items[i]);
        const char *const value = text_shorten(scratch, whole, TRACE_LONGEST_VALUE);
        if (!texts_has(&redacted, value))
            texts_add(arena, &redacted, text_copy(arena, value));
    }
    return redacted;
}

static void trace_failure(struct matcher *matcher, const struct rule *rule, const struct criterion *failed,
                          struct post_result *result)
{
    struct trace_step *const step = add_step(matcher, rule, TRACE_FAILED, NULL);
    if (!step)
        return;
    step->criterion =
        failed->path ? text_format(matcher->subject->arena, "%s.%s", field_names[failed->field], failed->path)
                     : field_names[failed->field];
    step->wanted = failed->words;
    step->found = result->found.count ? result->found : redacted_values(matcher, failed);
    if (result->failed)
        result->found = step->found;
}

static bool try_rule(struct matcher *matcher, const struct rule *rule, struct post_result *result)
{
    matcher->gave_up = false;
    matcher->rule = rule;
    if (!result->known) {
        result->known = true;
        result->failed = first_failing(matcher, &rule->match, false, &result->doubt);
        result->may_veto = !result->failed && rule->unless.count &&
                           !first_failing(matcher, &rule->unless, false, &result->veto_doubt);
    }
    const struct criterion *const failed =
        result->failed ? result->failed : first_failing(matcher, &rule->match, true, &result->doubt);
    const bool vetoed =
        !failed && result->may_veto && !first_failing(matcher, &rule->unless, true, &result->veto_doubt);
    if (matcher->gave_up)
        texts_include(matcher->subject->arena, &matcher->matches.too_costly, rule->name);

    const char *skipped = NULL;
    if (texts_has(&matcher->matches.too_costly, rule->name))
        add_step(matcher, rule, TRACE_SKIPPED, "one of its patterns took too many steps on this post");
    else if (failed)
        trace_failure(matcher, rule, failed, result);
    else if (vetoed)
        add_step(matcher, rule, TRACE_VETOED, text_or(result->veto_doubt, "all of \"unless\" holds"));
    else if ((skipped = reason_to_skip(matcher, rule)))
        add_step(matcher, rule, TRACE_SKIPPED, skipped);
    else {
        add_step(matcher, rule, rule->shadow ? TRACE_SHADOW : TRACE_MATCHED,
                 text_or(result->doubt, passed_over(matcher->subject, rule)));
        return true;
    }
    return false;
}

static void try_rules(struct matcher *matcher, const struct policy *policy, struct post_result *results)
{
    struct arena *const arena = matcher->subject->arena;
    const struct rule *winner = NULL;
    const char *beaten = NULL;
    for (size_t i = 0; i < policy->rules.count && (!winner || matcher->trace); i++) {
        const struct rule *const rule = &policy->rules.items[i];
        if (winner) {
            beaten = beaten ? beaten : text_format(arena, "\"%s\" matched first", winner->name);
            add_step(matcher, rule, TRACE_NOT_REACHED, beaten);
        } else if (try_rule(matcher, rule, &results[i])) {
            *ARRAY_ADD(arena, &matcher->matches.list) = (struct match){rule, matcher->subject->finding};
            winner = rule->goes_on || rule->shadow ? NULL : rule;
        }
    }
}

struct matches match_rules(struct subject *subject, const struct policy *policy, struct trace *trace)
{
    struct matcher matcher = {.subject = subject, .policy = policy, .trace = trace};
    matcher.defaults =
        arena_alloc(subject->arena, texts_of_names(field_names).count * sizeof *matcher.defaults);
    struct post_result *const results = arena_alloc(subject->arena, policy->rules.count * sizeof *results);
    const struct findings *const findings = &subject->reading->findings;
    for (size_t i = 0; i < MAX(findings->count, 1U); i++) {
        subject->finding = findings->count ? &findings->items[i] : NULL;
        if (matcher.trace && trace->count >= TRACE_MOST_STEPS) {
            trace->untraced = findings->count - i;
            matcher.trace = NULL;
        }
        try_rules(&matcher, policy, results);
    }
    return matcher.matches;
}

static bool is_stored(enum field field)
{
    return field == FIELD_ON || field == FIELD_KIND || field == FIELD_REPOSITORY || field == FIELD_STATE ||
           field == FIELD_THREAD_LABEL || field == FIELD_AUTHOR;
}

bool match_may_take_idle(struct subject *subject, const struct policy *policy, const struct rule *rule)
{
    struct matcher matcher = {.subject = subject, .policy = policy, .rule = rule};
    const char *doubt = NULL;
    ARRAY_EACH (criterion, &rule->match)
        if (is_stored(criterion->field) && !holds(&matcher, criterion, &doubt))
            return false;
    bool is_vetoed = rule->unless.count > 0;
    ARRAY_EACH (criterion, &rule->unless)
        is_vetoed &= is_stored(criterion->field) && holds(&matcher, criterion, &doubt);
    return !is_vetoed && !reason_to_skip_idle(subject, rule);
}

/* A stranger's block is never read, so the post is plain and has none of a block's fields. */
static bool excludes_strangers(const struct criterion *criterion)
{
    const enum field field = criterion->field;
    if (field == FIELD_SENDERS || field == FIELD_TYPE)
        return !texts_has(&criterion->words, field == FIELD_SENDERS ? "anyone" : "plain") &&
               !texts_has(&criterion->words, TYPE_VERDICT);
    if (field == FIELD_META)
        return !value_fits(criterion, "", &(bool){false});
    return field == FIELD_FROM || field == FIELD_TO || field == FIELD_CAMPAIGN_PREFIX ||
           field == FIELD_LABEL_CONTAINS;
}

bool match_takes_strangers(const struct rule *rule)
{
    ARRAY_EACH (criterion, &rule->match)
        if (excludes_strangers(criterion))
            return false;
    return true;
}

bool match_runs_on_edits(const struct rule *rule, const struct event *event)
{
    return rule_runs_on(rule, event_type_of(event->type->thread, event->type->post, EVENT_EDITED));
}
