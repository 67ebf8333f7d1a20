/* What an answer from GitHub means for the work that was asked. Pure. */
#pragma once

#include "base/json.h"

enum github_kind {
    GITHUB_DONE,
    GITHUB_AGAIN,   /* no failure: a step was made, and another call finishes the work */
    GITHUB_RETRY,   /* certainly not applied */
    GITHUB_UNKNOWN, /* may have been applied */
    GITHUB_WAIT,    /* not applied, and the whole installation waits: a rate limit, or unusable credentials */
    GITHUB_MISSING, /* not found, which may be read lag: retry within a bound */
    GITHUB_REFUSED, /* will not succeed until someone acts */
};
extern const char *const github_kind_names[];

struct github_verdict {
    enum github_kind kind;
    /* For an operator: what happened and, where there is one, the fix. NULL only with GITHUB_DONE. */
    const char *cause;
    /* How long GitHub asked us to stay away, or 0 if it named no time. Any kind can carry one. */
    int64_t wait;
};

/* The verdict's cause lives until the callback returns. */
typedef void verdict_callback(struct github_verdict verdict, void *context);

/* All that a verdict depends on. What the answer lacks is NULL. */
struct github_answer {
    int status;
    json_object *json;
    int64_t retry_after;           /* as a duration, or 0 */
    const char *remaining, *reset; /* the x-ratelimit headers */
    int64_t now;                   /* by GitHub's clock */
    /* What the request needs, as "Discussions: write", to be named if GitHub forbids it. */
    const char *permission;
};

struct github_verdict verdict_of_rest(struct arena *arena, const struct github_answer *answer);
/* GITHUB_DONE only without any error; else the worst of its errors' verdicts. */
struct github_verdict verdict_of_graphql(struct arena *arena, const struct github_answer *answer);
/* For one top-level field or alias of a GraphQL answer, whatever became of the others. */
struct github_verdict verdict_of_field(struct arena *arena, const struct github_answer *answer,
                                       const char *field);

/* For a request that changes nothing, or only prepares another, an unknown outcome is a plain retry. */
struct github_verdict verdict_harmless(struct github_verdict verdict);
/* The one that needs more caution before the next attempt, with the longer wait. */
struct github_verdict verdict_worse(struct github_verdict a, struct github_verdict b);
struct github_verdict verdict_copy(struct arena *arena, struct github_verdict verdict);
