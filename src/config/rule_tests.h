/* A file of rule tests, read as strictly as a configuration is. docs/tuning.md describes the format. */
#pragma once

#include "config/loader.h"

enum step_action {
    STEP_POST,
    STEP_COMMENT,
    STEP_EDIT,
    STEP_LABEL,
    STEP_UNLABEL,
    STEP_CLOSE,
    STEP_REOPEN,
    STEP_LOCK,
    STEP_UNLOCK,
    STEP_ANSWER,
    STEP_PUSH,
    STEP_CHECKS,
    STEP_REVIEW,
    STEP_READY,
    STEP_MERGE,
    STEP_WAIT,
};

enum aspect {
    ASPECT_RULE,
    ASPECT_SHADOW_RULE,
    ASPECT_TARGET,
    ASPECT_STATE,
    ASPECT_LABELS,
    ASPECT_WITHOUT_LABELS,
    ASPECT_REPLY,
    ASPECT_CATEGORY,
    ASPECT_CLOSED,
    ASPECT_LOCKED,
    ASPECT_REACT,
    ASPECT_PRIORITY,
    ASPECT_ACTION,
    ASPECT_INSTRUCTIONS,
    ASPECT_RESULT,
    ASPECT_NOTHING,
    ASPECT_COUNT,
};

struct expectation {
    enum aspect aspect;
    const char *key;
    struct place place;
    struct texts wanted; /* a flag is "true" or "false" */
    size_t thread;       /* which of the test's posts it is about, from 0 */
};

struct test_step {
    enum step_action action;
    struct place place;
    int64_t after;
    const char *text; /* the Markdown, the label, or the result of checks */
    /* NULL where the file does not say. */
    const char *author, *author_role, *title, *category, *repository, *kind, *branch, *base, *review;
    bool draft, fork;
    struct texts labels, files, state;
    size_t thread; /* which of the test's posts it is about, from 0 */
    ARRAY(struct expectation) expectations;
};

struct rule_test {
    const char *name;
    struct place place;
    ARRAY(struct test_step) steps; /* the first is a post */
};

struct rule_tests {
    const char *config; /* the path of the file that they are for, or NULL */
    struct texts maintainers;
    ARRAY(struct rule_test) tests;
};

/* False if any of the problems that it adds is an error. */
bool rule_tests_load(struct arena *arena, const char *path, struct rule_tests *tests,
                     struct problems *problems);
