/* One run of the doctor: its results, and the queue that lets a few of its checks ask GitHub at once. */
#pragma once

#include "base/clock.h"
#include "base/map.h"
#include "cli/client/github_link.h"
#include "github/setup/needs.h"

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
    /* Only a rehearsal makes these. */
    CHECK_WRITES,
    CHECK_LOOK_UPS,
    CHECK_ECHOES,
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

struct doctor;
typedef void doctor_task_start(struct doctor *doctor, void *context);

struct task {
    doctor_task_start *start;
    void *context;
};

struct doctor {
    struct arena *arena;
    const struct config *config;
    bool is_app; /* else the router has a personal token */
    struct app_needs needs;
    struct github_link link;
    ARRAY(struct result) results;

    struct map cannot_label; /* the accounts, in lower case, whose installation may not create labels */
    bool list_incomplete;    /* some repositories may be missing from what GitHub listed */
    struct tally *tallies;   /* one for each pattern of "repositories"; NULL until any is looked at */
    struct map examined;     /* the usable repositories that only wildcards reach */

    ARRAY(struct task) tasks;
    size_t started, running;
    bool rate_limited;
};

/* Adds a result. A failure or a warning has a fix, which is not copied. */
PRINTF_LIKE(5)
void report(struct doctor *doctor, enum check check, enum grade grade, const char *fix, const char *format,
            ...);
#define REPORT_OK(doctor, check, ...) report(doctor, check, GRADE_OK, NULL, __VA_ARGS__)
#define REPORT_SKIPPED(doctor, check, ...) report(doctor, check, GRADE_SKIPPED, NULL, __VA_ARGS__)
#define REPORT_WARNING(doctor, check, fix, ...) report(doctor, check, GRADE_WARNING, fix, __VA_ARGS__)
#define REPORT_FAILED(doctor, check, fix, ...) report(doctor, check, GRADE_FAILED, fix, __VA_ARGS__)

/* Starts the task once fewer than the limit run. The task must call doctor_end_task, from a callback. */
void doctor_queue(struct doctor *doctor, doctor_task_start *start, void *context);
void doctor_end_task(struct doctor *doctor);

/* Reports that something could not be read. A rate limit also stops all further requests. */
void doctor_unreadable(struct doctor *doctor, enum check check, const char *what,
                       struct github_verdict verdict, const char *fix);

/* A GET, page after page. Its strings must last as long as the doctor. */
struct rest_query {
    enum check check;
    const char *what;          /* for "... cannot be read" */
    const char *fix;           /* if GitHub refuses it; may be NULL */
    struct github_place place; /* zeroed: as the App itself, or with the personal token */
    const char *path;
    int more_pages; /* how many may follow the first */
    /* For each page that came. */
    void (*read)(struct doctor *doctor, const struct github_reply *reply, void *context);
    /* Optional; comes last. whole is false if a page failed, which is reported, or there were too many. */
    void (*end)(struct doctor *doctor, bool whole, void *context);
    const char *overflow; /* for a list that leads to repositories: the warning if it has too many pages */
    void *context;
    struct doctor *doctor; /* set by doctor_get */
};

void doctor_get(struct doctor *doctor, struct rest_query query);
