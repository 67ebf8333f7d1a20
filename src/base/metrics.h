/*
 * Every metric of the router, and the counts that the process keeps. Counters belong to the loop's thread;
 * histograms are for any. A label's value must be a fixed word or come from the configuration, never from a
 * post or a request.
 */
#pragma once

#include "base/text.h"

enum metric {
    METRIC_DELIVERIES,
    METRIC_REFUSALS,
    METRIC_INTAKE_TIME,
    METRIC_DECISION_DELAY,
    METRIC_GITHUB_REQUESTS,
    METRIC_GITHUB_TIME,
    METRIC_BUDGET_REMAINING,
    METRIC_BUDGET_LIMIT,
    METRIC_PUSHES,
    METRIC_PUSH_TIME,
    METRIC_RECOVERED,
    METRIC_STORE_WRITABLE,
    METRIC_STORE_READABLE,
    METRIC_CONFIG_IN_FORCE,
    METRIC_RELOADS,
    METRIC_BUILD,
    METRIC_STARTED,
    /* The rest are read from the store. */
    METRIC_DECISIONS,
    METRIC_RULE_HITS,
    METRIC_EVENTS,
    METRIC_HANDOFFS,
    METRIC_OVERDUE,
    METRIC_INBOX,
    METRIC_HELD,
    METRIC_AGENT_WORK,
    METRIC_AGENT_WORK_TIME,
    METRIC_CHAINS,
    METRIC_OUTBOX,
    METRIC_OUTBOX_AGE,
    METRIC_MISSED,
    METRIC_SWEEP_FAILING,
    METRIC_LAST_SWEEP,
    METRIC_COUNT,
};

enum metric_type {
    METRIC_COUNTER,
    METRIC_GAUGE,
    METRIC_HISTOGRAM, /* of seconds, without labels */
};

/* The names of a metric's labels, or their values. Those that it lacks are NULL. */
struct metric_labels {
    const char *first, *second;
};
#define METRIC_LABELS(...) ((struct metric_labels){.first = __VA_ARGS__})
#define METRIC_UNLABELLED METRIC_LABELS(NULL)

struct metric_row {
    const char *name; /* without the prefix rj_router_ */
    enum metric_type type;
    const char *help;
    struct metric_labels labels;
};
extern const struct metric_row metric_table[METRIC_COUNT];

/* Adding 0 makes a series known, so that Prometheus sees its first rise. The values are copied. */
void metric_add(enum metric counter, struct metric_labels values, int64_t amount);
/* Does that for each of the words, which end in NULL, as the value of the only label. */
void metric_declare(enum metric counter, const char *const *words);
void metric_observe(enum metric histogram, int64_t microseconds);

/* Prometheus's text format, under construction. Start with {.arena = arena}. */
struct exposition {
    struct arena *arena;
    struct buffer samples[METRIC_COUNT];
};

/* At most once for each series. */
void exposition_put(struct exposition *exposition, enum metric metric, struct metric_labels values,
                    double value);
/* All that was added or observed since the process began. */
void exposition_put_counted(struct exposition *exposition);
/* A metric without samples is left out. */
void exposition_print(const struct exposition *exposition, struct buffer *text);
