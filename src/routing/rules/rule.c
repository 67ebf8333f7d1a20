#include "routing/rules/rule.h"

const char *const field_names[] = {
    "on",          "senders", "type",     "repository",      "category",      "thread_label",
    "label_added", "from",    "to",       "campaign_prefix", "title",         "body",
    "meta",        "form",    "severity", "label_contains",  "finding_title", "kind",
    "review",      "draft",   "branch",   "base_branch",     "paths",         NULL,
};

const char *const done_when_names[] = {"response", "pull_request", "push", "review", NULL};

const struct criterion *criteria_find(const struct criteria *criteria, enum field field)
{
    ARRAY_EACH (criterion, criteria)
        if (criterion->field == field)
            return criterion;
    return NULL;
}

bool rule_runs_on(const struct rule *rule, const struct event_type *type)
{
    const struct texts *const on = &criteria_find(&rule->match, FIELD_ON)->words;
    return texts_has(on, type->name) || texts_has(on, type->also) || texts_has(on, event_type_webhook(type));
}

bool rule_is_for_anyone(const struct rule *rule)
{
    return texts_has(&criteria_find(&rule->match, FIELD_SENDERS)->words, "anyone");
}

bool rule_tests_paths(const struct rule *rule)
{
    return criteria_find(&rule->match, FIELD_PATHS) || criteria_find(&rule->unless, FIELD_PATHS);
}

static bool may_hold_in(const struct criterion *criterion, const struct thread_kind *kind)
{
    switch (criterion->field) {
    case FIELD_KIND:
        return texts_has(&criterion->words, kind->name);
    case FIELD_CATEGORY:
        return kind->has_categories;
    case FIELD_REVIEW:
    case FIELD_DRAFT:
    case FIELD_BRANCH:
    case FIELD_BASE_BRANCH:
    case FIELD_PATHS:
        return kind->has_commits;
    default:
        return true;
    }
}

bool rule_applies_to(const struct rule *rule, const struct thread_kind *kind)
{
    ARRAY_EACH (criterion, &rule->match)
        if (!may_hold_in(criterion, kind))
            return false;
    for (const struct event_type *type = event_types; type->name; type++)
        if (type->thread == kind && rule_runs_on(rule, type))
            return true;
    return false;
}

struct default_events rule_default_events(struct arena *arena, const struct texts *kinds)
{
    struct default_events events = {0};
    for (const struct event_type *type = event_types; type->name; type++) {
        if (!type->thread || !texts_has(kinds, type->thread->name))
            continue;
        if (type->action == EVENT_CREATED && type->post == POST_OPENING)
            texts_include(arena, &events.new_thread, type->name);
        if (type->action == EVENT_CREATED || type->action == EVENT_EDITED)
            texts_include(arena, &events.any_post, type->name);
        if (type->action == EVENT_LABELED)
            texts_include(arena, &events.label, type->name);
    }
    return events;
}

static void add_default(struct arena *arena, struct rule *rule, enum field field, struct texts words)
{
    if (!criteria_find(&rule->match, field))
        *ARRAY_ADD(arena, &rule->match) =
            (struct criterion){.field = field, .words = words, .is_default = true};
}

/* Whether it asks for checks or reviews, rather than meeting a review among all posts. */
static bool asks_for_verdicts(const struct rule *rule)
{
    for (const struct event_type *type = event_types; criteria_find(&rule->match, FIELD_ON) && type->name;
         type++)
        if (event_type_is_verdict(type) && rule_runs_on(rule, type))
            return true;
    return false;
}

static size_t test_order(const struct criterion *criterion)
{
    /* Cheap criteria that rule out the most go first, and those that may need a look-up last. A trace names
     * the first that fails. */
    static const enum field first[] = {FIELD_KIND,
                                       FIELD_ON,
                                       FIELD_SENDERS,
                                       FIELD_TYPE,
                                       FIELD_REPOSITORY,
                                       FIELD_CATEGORY,
                                       FIELD_THREAD_LABEL,
                                       FIELD_LABEL_ADDED,
                                       FIELD_FROM,
                                       FIELD_TO,
                                       FIELD_CAMPAIGN_PREFIX,
                                       FIELD_SEVERITY,
                                       FIELD_LABEL_CONTAINS,
                                       FIELD_TITLE,
                                       FIELD_BODY,
                                       FIELD_META,
                                       FIELD_FORM,
                                       FIELD_REVIEW,
                                       FIELD_DRAFT,
                                       FIELD_BRANCH,
                                       FIELD_BASE_BRANCH};
    size_t turn = 0;
    while (turn < COUNT_OF(first) && first[turn] != criterion->field)
        turn++;
    return turn;
}

static int by_field(const void *a, const void *b)
{
    return COMPARE(test_order(a), test_order(b));
}

void rule_complete(struct arena *arena, struct rule *rule, const struct default_events *defaults)
{
    static const char *const on_review[] = {"pull_request_review.submitted", NULL};
    static const char *const work[] = {"report", "handoff", NULL};
    static const char *const work_or_verdict[] = {"report", "handoff", TYPE_VERDICT, NULL};
    static const char *const trusted[] = {"trusted", NULL};
    if (criteria_find(&rule->match, FIELD_LABEL_ADDED))
        add_default(arena, rule, FIELD_ON, defaults->label);
    if (criteria_find(&rule->match, FIELD_REVIEW))
        add_default(arena, rule, FIELD_ON, texts_of_names(on_review));
    if (rule->handoff || rule->escalate) {
        add_default(arena, rule, FIELD_TYPE,
                    texts_of_names(asks_for_verdicts(rule) ? work_or_verdict : work));
        add_default(arena, rule, FIELD_ON, defaults->any_post);
    }
    add_default(arena, rule, FIELD_ON, defaults->new_thread);
    add_default(arena, rule, FIELD_SENDERS, texts_of_names(trusted));
    ARRAY_SORT(&rule->match, by_field);
    ARRAY_SORT(&rule->unless, by_field);
}
