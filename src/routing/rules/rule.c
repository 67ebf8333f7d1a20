#include "routing/rules/rule.h"

const char *const field_names[] = {
    "on",          "senders", "type",        "repository",      "category",      "thread_label",
    "label_added", "from",    "to",          "campaign_prefix", "title",         "body",
    "meta",        "form",    "severity",    "label_contains",  "finding_title", "kind",
    "review",      "draft",   "branch",      "base_branch",     "paths",         "idle_for",
    "state",       "author",  "author_role", "label_removed",   "command",       NULL,
};

const char *const thread_state_names[] = {"open",     "closed",     "locked", "unlocked",
                                          "answered", "unanswered", NULL};
const char *const author_role_names[] = {
    "owner",       "member",    "collaborator", "contributor", "first_time_contributor",
    "first_timer", "mannequin", "none",         "bot",         NULL};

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

int64_t rule_idle_for(const struct rule *rule)
{
    const struct criterion *const idle = criteria_find(&rule->match, FIELD_IDLE_FOR);
    return idle ? idle->duration : 0;
}

bool rule_has_actions(const struct rule *rule)
{
    return rule->handoff || rule->escalate || rule->labels.count || rule->remove_labels.count ||
           rule->reply || rule->category || rule->close || rule->reopen || rule->lock || rule->react;
}

struct texts rule_actions_in_words(struct arena *arena, const struct rule *rule)
{
    const struct {
        bool applies;
        const char *verb, *object;
    } actions[] = {
        {rule->handoff, "hand off to ", rule->handoff},
        {rule->escalate, "escalate", ""},
        {rule->labels.count, "label ", texts_join(arena, &rule->labels, " and ")},
        {rule->remove_labels.count, "unlabel ", texts_join(arena, &rule->remove_labels, " and ")},
        {rule->category, "move to ", rule->category},
        {rule->reply, "reply", ""},
        {rule->react, "react with ", rule->react},
        {rule->close, "close", ""},
        {rule->reopen, "reopen", ""},
        {rule->lock, "lock", ""},
    };
    struct texts words = {0};
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (actions[i].applies)
            texts_add(arena, &words, text_format(arena, "%s%s", actions[i].verb, actions[i].object));
    return words;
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
        if (type->action == EVENT_UNLABELED)
            texts_include(arena, &events.unlabel, type->name);
        if (type->action == EVENT_CREATED &&
            (type->post == POST_COMMENT || type->post == POST_REVIEW_COMMENT))
            texts_include(arena, &events.new_comment, type->name);
        if (type->action == EVENT_IDLE)
            texts_include(arena, &events.idle, type->name);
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
    static const enum field first[] = {FIELD_KIND,        FIELD_ON,
                                       FIELD_SENDERS,     FIELD_TYPE,
                                       FIELD_REPOSITORY,  FIELD_IDLE_FOR,
                                       FIELD_STATE,       FIELD_AUTHOR,
                                       FIELD_AUTHOR_ROLE, FIELD_LABEL_REMOVED,
                                       FIELD_CATEGORY,    FIELD_THREAD_LABEL,
                                       FIELD_LABEL_ADDED, FIELD_FROM,
                                       FIELD_TO,          FIELD_CAMPAIGN_PREFIX,
                                       FIELD_SEVERITY,    FIELD_LABEL_CONTAINS,
                                       FIELD_COMMAND,     FIELD_TITLE,
                                       FIELD_BODY,        FIELD_META,
                                       FIELD_FORM,        FIELD_REVIEW,
                                       FIELD_DRAFT,       FIELD_BRANCH,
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

static const char *signature_of(struct arena *arena, const struct rule *rule)
{
    struct buffer text = {.arena = arena};
    buffer_format(&text, "%s %d%d%d", text_or(rule->name, ""), rule->shadow, rule->close != NULL, rule->lock);
    const struct criteria *const groups[] = {&rule->match, &rule->unless};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        ARRAY_EACH (criterion, groups[i])
            buffer_format(&text, "\n%zu %s %s %s", i, field_names[criterion->field],
                          text_or(criterion->path, ""), texts_join(arena, &criterion->words, "\t"));
    return event_hash_text(arena, buffer_text(&text));
}

void rule_complete(struct arena *arena, struct rule *rule, const struct default_events *defaults)
{
    static const char *const on_review[] = {"pull_request_review.submitted", NULL};
    static const char *const work[] = {"report", "handoff", NULL};
    static const char *const work_or_verdict[] = {"report", "handoff", TYPE_VERDICT, NULL};
    static const char *const open[] = {"open", NULL}, *const plain[] = {"plain", NULL};
    static const char *const trusted[] = {"trusted", NULL};
    if (criteria_find(&rule->match, FIELD_LABEL_ADDED))
        add_default(arena, rule, FIELD_ON, defaults->label);
    if (criteria_find(&rule->match, FIELD_LABEL_REMOVED))
        add_default(arena, rule, FIELD_ON, defaults->unlabel);
    if (criteria_find(&rule->match, FIELD_COMMAND))
        add_default(arena, rule, FIELD_ON, defaults->new_comment);
    if (rule_idle_for(rule)) {
        add_default(arena, rule, FIELD_ON, defaults->idle);
        add_default(arena, rule, FIELD_STATE, texts_of_names(open));
    }
    if (rule_idle_for(rule) ||
        (criteria_find(&rule->match, FIELD_COMMAND) && (rule->handoff || rule->escalate)))
        add_default(arena, rule, FIELD_TYPE, texts_of_names(plain));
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
    rule->signature = rule_idle_for(rule) ? signature_of(arena, rule) : NULL;
}
