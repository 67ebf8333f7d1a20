/* What a commit's checks come to. Pure. */
#pragma once

#include "event/pull.h"

/* A check run, or a commit status. */
struct check_run {
    struct check_link check;
    const char *conclusion; /* in GraphQL's words; NULL while it runs */
};
NAMED_ARRAY(check_runs, struct check_run);

struct checks_summary {
    enum checks_result result;
    bool is_pending; /* some that counts is running, or is required and has yet to appear */
    struct checks failed;
};

/* From a node of a statusCheckRollup's contexts. */
struct check_run checks_read_run(struct arena *arena, json_object *node);
/* With no required names, all count. */
struct checks_summary checks_summarise(struct arena *arena, const struct check_runs *runs,
                                       const struct texts *required);
