/* One run of the doctor: what its checks share, and the queue that lets a few ask GitHub at once. */
#pragma once

#include "base/clock.h"
#include "base/map.h"
#include "cli/doctor/report.h"
#include "config/config.h"
#include "github/client/client.h"

struct exam;
typedef void exam_step(struct exam *exam, void *context);

struct turn {
    exam_step *start;
    void *context;
};

struct exam {
    struct arena *arena;
    const struct config *config;
    struct report *report;
    struct event_base *loop;
    struct http_client *http;
    struct github *github;

    struct map label_barred; /* the accounts, in lower case, whose installation may not create labels */
    bool list_incomplete;    /* some repositories may be missing from what GitHub listed */
    struct survey *survey;   /* repositories.c's own */

    ARRAY(struct turn) turns;
    size_t started, running;
    bool rate_limited;
};

/* Starts the work once there is room. It calls exam_end_turn when it is over, from a callback. */
void exam_queue(struct exam *exam, exam_step *start, void *context);
void exam_end_turn(struct exam *exam);
/* Returns when all turns have ended, also those that they queued. */
void exam_wait(struct exam *exam);

/* Reports that something could not be read. A rate limit also ends all further asking. */
void exam_unreadable(struct exam *exam, enum check check, const char *what, struct github_verdict verdict,
                     const char *fix);

/* A GET, page after page. Its strings must last as long as the exam. */
struct inquiry {
    enum check check;
    const char *what;          /* for "... cannot be read" */
    const char *fix;           /* if GitHub refuses it; may be NULL */
    struct github_place place; /* zeroed: as the App itself, or with the personal token */
    const char *path;
    int more_pages; /* how many may follow the first */
    /* For each page that came. */
    void (*read)(struct exam *exam, const struct github_reply *reply, void *context);
    /* Optional; comes last. Not whole: a page failed, which is reported, or there were too many. */
    void (*end)(struct exam *exam, bool whole, void *context);
    const char *overflow; /* the warning for too many pages; may be NULL */
    void *context;
};

void exam_ask(struct exam *exam, struct inquiry inquiry);
