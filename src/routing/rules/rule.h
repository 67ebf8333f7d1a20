/* A rule: what it tests and what it does. Criteria and templates share one vocabulary of fields. */
#pragma once

#include "base/pattern.h"
#include "event/event.h"
#include "post/meta.h"

enum field {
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
    FIELD_TITLE,
    FIELD_BODY,
    FIELD_META,
    FIELD_FORM,
    FIELD_SEVERITY,
    FIELD_LABEL_CONTAINS,
    FIELD_FINDING_TITLE,
    FIELD_KIND,
    FIELD_REVIEW,
    FIELD_DRAFT,
    FIELD_BRANCH,
    FIELD_BASE_BRANCH,
    FIELD_PATHS,
    FIELD_IDLE_FOR,
    FIELD_STATE,
    FIELD_AUTHOR,
    FIELD_AUTHOR_ROLE,
    FIELD_LABEL_REMOVED,
    FIELD_COMMAND,
};
extern const char *const field_names[];
extern const char *const thread_state_names[], *const author_role_names[];

/* Holds if any value of the field fits any word or pattern. */
struct criterion {
    enum field field;
    const char *path;                       /* for meta, the dotted path; for form, the heading */
    struct texts words;                     /* as written, patterns too; agents by name, never by alias */
    ARRAY(const struct pattern *) patterns; /* if any, the words compiled */
    int64_t duration;                       /* for idle_for, its word as a time */
    bool is_default;                        /* the rule left it out */
};

/* In the order in which they are tested. */
NAMED_ARRAY(criteria, struct criterion);

/* What shows that a handoff is done. */
enum done_when {
    DONE_ON_RESPONSE,
    DONE_ON_PULL_REQUEST,
    DONE_ON_PUSH,
    DONE_ON_REVIEW,
};
extern const char *const done_when_names[];

/* In place of an agent's name: the agent whose pull request it is. */
#define HANDOFF_TO_AUTHOR "@author"
/* A word of "type" that only its default has. Checks and reviews fit it. */
#define TYPE_VERDICT "verdict"

/* What "on" is by default, for the kinds that are served. All rules share them, so a matcher tests each once.
 */
struct default_events {
    struct texts new_thread, label, unlabel, new_comment, any_post, idle;
};

struct rule {
    const char *name;
    const char *place; /* "FILE:LINE" */
    int64_t priority;
    size_t ordinal; /* in the files, which settles equal priorities */
    struct criteria match;
    struct criteria unless; /* vetoes when it has criteria and all hold */
    bool goes_on;           /* "continue" */
    bool shadow;

    const char *handoff; /* an agent's name, never its alias; or HANDOFF_TO_AUTHOR */
    bool escalate;
    enum done_when done_when;
    const char *instructions; /* a template */
    const char *severity;
    enum action action_requested;
    struct texts labels, remove_labels;
    const char *reply; /* a template */
    bool no_reply;
    const char *category;
    const char *close; /* a reason of some kind of thread, or "true" */
    bool reopen, lock, reply_again;
    const char *react;
    const char *signature; /* of an idle rule: a hash of what decides where it is due. Else NULL */
};

/* The first criterion on the field, or NULL. */
const struct criterion *criteria_find(const struct criteria *criteria, enum field field);
/* Whether its "on" takes such events. */
bool rule_runs_on(const struct rule *rule, const struct event_type *type);
bool rule_is_for_anyone(const struct rule *rule);
/* 0 if it is no idle rule. */
int64_t rule_idle_for(const struct rule *rule);
bool rule_has_actions(const struct rule *rule);
/* A few words for each of its actions. */
struct texts rule_actions_in_words(struct arena *arena, const struct rule *rule);
bool rule_tests_paths(const struct rule *rule);
/* Whether its "on", its "kind" and its other criteria leave room for that kind of thread. */
bool rule_applies_to(const struct rule *rule, const struct thread_kind *kind);
struct default_events rule_default_events(struct arena *arena, const struct texts *kinds);
/* Adds the criteria on "on", "senders" and "type" that the rule leaves to their defaults, and sorts all. */
void rule_complete(struct arena *arena, struct rule *rule, const struct default_events *defaults);
