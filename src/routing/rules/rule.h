/* A rule: what it tests and what it does. Criteria and templates share one vocabulary of fields. */
#pragma once

#include "base/pattern.h"
#include "event/kinds.h"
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
};
extern const char *const field_names[];

/* Holds if any value of the field fits any word or pattern. */
struct criterion {
    enum field field;
    const char *path;                       /* for meta, the dotted path; for form, the heading */
    struct texts words;                     /* as written, patterns too; agents by name, never by alias */
    ARRAY(const struct pattern *) patterns; /* if any, the words compiled */
    bool is_default;                        /* the rule left it out */
};

/* In the order in which they are tested. */
NAMED_ARRAY(criteria, struct criterion);

enum close_reason {
    CLOSE_NEVER, /* its name is "" */
    CLOSE_RESOLVED,
    CLOSE_OUTDATED,
    CLOSE_DUPLICATE,
};
extern const char *const close_reason_names[];

struct rule {
    const char *name;
    const char *place; /* "FILE:LINE" */
    int64_t priority;
    size_t ordinal; /* in the files, which settles equal priorities */
    struct criteria match;
    struct criteria unless; /* vetoes when it has criteria and all hold */
    bool goes_on;           /* "continue" */
    bool shadow;

    const char *handoff; /* an agent's name, never its alias */
    bool escalate;
    const char *severity;
    enum action action_requested;
    struct texts labels, remove_labels;
    const char *reply; /* a template */
    bool no_reply;
    const char *category;
    enum close_reason close;
};

/* The first criterion on the field, or NULL. */
const struct criterion *criteria_find(const struct criteria *criteria, enum field field);
/* Whether its "on" takes such events. */
bool rule_runs_on(const struct rule *rule, const struct event_type *type);
/* Adds the criteria on "on", "senders" and "type" that the rule leaves to their defaults, and sorts all. */
void rule_complete(struct arena *arena, struct rule *rule);
