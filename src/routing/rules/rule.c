#include "routing/rules/rule.h"

const char *const field_names[] = {
    "on",          "senders", "type",     "repository",      "category",      "thread_label",
    "label_added", "from",    "to",       "campaign_prefix", "title",         "body",
    "meta",        "form",    "severity", "label_contains",  "finding_title", NULL,
};

const char *const close_reason_names[] = {"", "resolved", "outdated", "duplicate", NULL};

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
    return texts_has(on, type->name) || texts_has(on, type->thread->webhooks[type->post]);
}

static void add_default(struct arena *arena, struct rule *rule, enum field field, const char *const *words)
{
    if (!criteria_find(&rule->match, field))
        *ARRAY_ADD(arena, &rule->match) =
            (struct criterion){.field = field, .words = texts_of_names(words), .is_default = true};
}

static size_t test_order(const struct criterion *criterion)
{
    /* Cheap criteria that rule out the most go first. A trace names the first that fails. */
    static const enum field first[] = {
        FIELD_ON,           FIELD_SENDERS,        FIELD_TYPE,  FIELD_REPOSITORY, FIELD_CATEGORY,
        FIELD_THREAD_LABEL, FIELD_LABEL_ADDED,    FIELD_FROM,  FIELD_TO,         FIELD_CAMPAIGN_PREFIX,
        FIELD_SEVERITY,     FIELD_LABEL_CONTAINS, FIELD_TITLE, FIELD_BODY,       FIELD_META};
    size_t turn = 0;
    while (turn < COUNT_OF(first) && first[turn] != criterion->field)
        turn++;
    return turn;
}

static int by_field(const void *a, const void *b)
{
    return COMPARE(test_order(a), test_order(b));
}

void rule_complete(struct arena *arena, struct rule *rule)
{
    /* All rules share these, which lets a matcher test each only once. */
    static const char *const on_label[] = {"discussion.labeled", NULL};
    static const char *const on_any_post[] = {"discussion.created", "discussion.edited",
                                              "discussion_comment.created", "discussion_comment.edited",
                                              NULL};
    static const char *const work[] = {"report", "handoff", NULL};
    static const char *const on_new_discussion[] = {"discussion.created", NULL};
    static const char *const trusted[] = {"trusted", NULL};
    if (criteria_find(&rule->match, FIELD_LABEL_ADDED))
        add_default(arena, rule, FIELD_ON, on_label);
    if (rule->handoff || rule->escalate) {
        add_default(arena, rule, FIELD_ON, on_any_post);
        add_default(arena, rule, FIELD_TYPE, work);
    }
    add_default(arena, rule, FIELD_ON, on_new_discussion);
    add_default(arena, rule, FIELD_SENDERS, trusted);
    ARRAY_SORT(&rule->match, by_field);
    ARRAY_SORT(&rule->unless, by_field);
}
