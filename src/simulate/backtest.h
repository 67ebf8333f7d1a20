/* Replays a store's events, in the order in which they were decided, under two policies side by side. */
#pragma once

#include "simulate/backlog.h"
#include "simulate/comparison.h"

struct backtest_request {
    const char *store;
    const struct policy *policies[SIDE_COUNT];
    int64_t since, now;
    size_t most_listed;
    void (*progress)(int64_t percent); /* may be NULL */
};

struct changed_thread {
    const char *name;
    struct consequences consequences; /* those that differ */
};

struct backtest_counts {
    int64_t events, threads, changed_threads;
    int64_t earlier;         /* replayed only for the state that they leave */
    int64_t pruned;          /* their text is gone */
    int64_t skipped;         /* parked or damaged */
    int64_t partial_threads; /* replayed without some of their events */
};

struct backtest {
    struct backtest_counts counts;
    struct consequences totals;
    ARRAY(struct changed_thread) changed; /* the most recently active first */
    struct backlog backlog;               /* of the new policy */
};

bool backtest_run(struct arena *arena, const struct backtest_request *request, struct backtest *result,
                  struct error *error);
