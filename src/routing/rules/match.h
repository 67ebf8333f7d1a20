/* Tries the rules on each finding of a post, and can say why each did or did not match. */
#pragma once

#include "routing/rules/subject.h"

struct match {
    const struct rule *rule;
    const struct finding *finding;
};

struct matches {
    ARRAY(struct match) list; /* finding by finding, in the rules' order; shadow rules too */
    struct texts too_costly;  /* rules with a pattern that had to be given up */
};

enum trace_result {
    TRACE_MATCHED,
    TRACE_SHADOW, /* matched, and does nothing */
    TRACE_FAILED,
    TRACE_VETOED,
    TRACE_SKIPPED,
    TRACE_NOT_REACHED,
};
extern const char *const trace_result_names[];

struct trace_step {
    const struct rule *rule;
    const struct finding *finding; /* not redacted */
    enum trace_result result;
    const char *criterion; /* the first that failed, with what it wanted and found, redacted */
    struct texts wanted, found;
    const char *why; /* it was vetoed, skipped or not reached; or the guess that its match rests on */
};

enum {
    TRACE_MOST_STEPS = 50000, /* no further finding is traced past these */
    TRACE_MOST_VALUES = 5,    /* of "found", which has one more if there are more */
    TRACE_LONGEST_VALUE = 200,
};

struct trace {
    struct trace_step *items;
    size_t count, capacity;
    size_t untraced; /* the last so many findings, which are matched all the same */
};

/* Whether a value of the field fits one of a criterion's words. */
bool match_word(enum field field, const char *value, const char *word);
/* trace may be NULL. */
struct matches match_rules(struct subject *subject, const struct policy *policy, struct trace *trace);

/* Whether an idle rule could match once its time has come, as far as the stored thread tells. */
bool match_may_take_idle(struct subject *subject, const struct policy *policy, const struct rule *rule);
/* Whether the rule can match a post that a stranger wrote. */
bool match_takes_strangers(const struct rule *rule);
/* Whether a rule's "on" takes an edit of the kind of post that the event is about. */
bool match_runs_on_edits(const struct rule *rule, const struct event *event);
