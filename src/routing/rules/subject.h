/* The values of the fields that criteria test and templates print. */
#pragma once

#include "post/form.h"
#include "routing/reading.h"

struct subject {
    struct arena *arena;
    const struct event *event;
    const struct reading *reading;
    const struct thread *thread;
    const struct finding *finding; /* NULL for a report without findings */
    struct form *form;             /* read when first needed */
    bool lacks_pull, lacks_files;  /* a field was asked for whose value only a look-up would give */
    int64_t now;
    bool is_backfill; /* an old command may have been undone since, so none counts */
    const char *scratch[3];
};

/* The values of the criterion's field. Valid until the next call. */
struct texts subject_values(struct subject *subject, const struct criterion *criterion);
const struct form *subject_form(struct subject *subject);
/* The agent that the rule hands off to; NULL if there is none. */
const char *subject_agent(const struct subject *subject, const struct policy *policy,
                          const struct rule *rule);
