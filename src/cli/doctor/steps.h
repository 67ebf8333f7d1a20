/* A rehearsal's requests, one at a time: each function runs the loop until it has its answer. */
#pragma once

#include "cli/doctor/doctor.h"
#include "github/write/parts.h"

struct steps {
    struct doctor *doctor;
    struct github_place place;
    struct alarm *timer;
    bool stopped;       /* by a signal or a rate limit; only what tidies up is still done */
    int64_t limit_wait; /* before the next write */
    bool has_mutated;

    /* Of the last answer that steps_keep_reply was given. */
    json_object *json;
    const char *next_page;
};

/* From now on, a signal to stop only sets stopped. */
void steps_open(struct steps *steps, struct doctor *doctor, const char *repository);
void steps_pause(struct steps *steps, int64_t duration);
/* Its context is the steps. */
github_callback steps_keep_reply;
/* For a call that ends in steps_keep_reply or github_link_settle. */
struct github_verdict steps_await(struct steps *steps);
/* Sends the write's one part, and again a few times while that could help. It gives the last attempt. */
struct thread_write steps_write(struct steps *steps, const struct thread_write *thread,
                                struct write_part part);
/* Reports what became of a step, and says whether it was done. */
bool steps_report(struct steps *steps, enum check check, const char *what, struct github_verdict verdict);
