/*
 * Tries on live GitHub each write and look-up that the configuration could cause. Every post has the router's
 * marker, and its label is no rule's, so that a router takes all of it for echoes of its own work.
 */
#pragma once

#include "cli/doctor/doctor.h"

#define REHEARSAL_LABEL "rj-router-rehearsal"

struct rehearsal_target {
    const char *repository;
    int64_t pull; /* the number of a pull request to write on, or 0 */
};

/* Runs the loop itself. After a failure, or a signal to stop, it still closes what it opened. */
void rehearsal_run(struct doctor *doctor, struct rehearsal_target target);
