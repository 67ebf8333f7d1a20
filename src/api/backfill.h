/* Routes that read a repository's discussions from GitHub. */
#pragma once

#include "api/route.h"

/* One page of the numbers of those that changed "since". */
void backfill_list(struct api_call *call);
/* Decides the "threads" with those numbers; for good only with "apply". */
void backfill_run(struct api_call *call);
api_step backfill_write;

enum {
    BACKFILL_THREADS_PER_CALL = 5
};
