/* Plays one rule test on a simulated router, beside a picture of its threads as GitHub would show them. */
#pragma once

#include "config/rule_tests.h"

struct mismatch {
    struct expectation expectation;
    struct texts actual;
};

/* A test ends at its first step with a mismatch. Without any, it has passed. */
struct test_result {
    size_t step; /* from 1 */
    ARRAY(struct mismatch) mismatches;
    json_object *explanations; /* of each decision in that step */
};

struct test_result rule_test_run(struct arena *arena, const struct policy *policy,
                                 const struct rule_test *test);
