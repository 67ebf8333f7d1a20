/* What the doctor found, and how it is printed. */
#pragma once

#include "base/text.h"

/* In the order of the report. */
enum check {
    CHECK_CONFIG,
    CHECK_CREDENTIALS,
    CHECK_CLOCK,
    CHECK_INSTALLATIONS,
    CHECK_PERMISSIONS,
    CHECK_EVENTS,
    CHECK_WEBHOOK,
    CHECK_DELIVERIES,
    CHECK_REPOSITORIES,
    CHECK_DISCUSSIONS,
    CHECK_CATEGORIES,
    CHECK_LABELS,
    CHECK_LOGINS,
    CHECK_ENDPOINTS,
    CHECK_STORE,
    CHECK_COUNT,
};

enum grade {
    GRADE_FAILED,
    GRADE_WARNING,
    GRADE_SKIPPED,
    GRADE_OK,
};

struct result {
    enum check check;
    enum grade grade;
    const char *message, *fix;
};

/* Start with {.arena = arena}. */
struct report {
    struct arena *arena;
    ARRAY(struct result) results;
};

/* The fix is not copied. Failures and warnings have one; for the others it is NULL. */
PRINTF_LIKE(5)
void report_add(struct report *report, enum check check, enum grade grade, const char *fix,
                const char *format, ...);
/* Marks each check that has no result as skipped, for that reason. */
void report_skip_rest(struct report *report, const char *reason);
size_t report_count(const struct report *report, enum grade grade);
/* In an order that does not depend on which answer came first. */
void report_print(struct report *report, bool as_json);
