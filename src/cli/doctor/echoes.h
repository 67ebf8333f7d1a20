/* Finds the webhooks of a rehearsal's writes in the App's log, and compares them with what was written. */
#pragma once

#include "cli/doctor/steps.h"

struct echo {
    const struct event_type *type;
    const char *thread_name, *thread_node;
    int64_t number;
    struct posted_comment comment; /* zeroed unless it is about one */
    const char *label;             /* likewise NULL */
    bool arrived;
};

struct echoes {
    struct steps *steps;
    ARRAY(struct echo) expected;
    struct map earlier, read; /* ids in the log: from before the rehearsal, and since */
    bool has_log;
};

/* Before the first write. */
void echoes_begin(struct echoes *echoes, struct steps *steps);
/* Waits for those that are expected, and reports on each. */
void echoes_await(struct echoes *echoes);
