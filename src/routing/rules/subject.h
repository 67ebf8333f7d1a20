/* The values of the fields that criteria test and templates print. */
#pragma once

#include "post/form.h"
#include "routing/reading.h"

struct subject {
    struct arena *arena;
    const struct event *event;
    const struct reading *reading;
    const struct repository *repository;
    const struct finding *finding; /* NULL for a report without findings */
    struct form *form;             /* read when first needed */
    const char *scratch[2];
};

/* The values of the criterion's field. Valid until the next call. */
struct texts subject_values(struct subject *subject, const struct criterion *criterion);
const struct form *subject_form(struct subject *subject);
