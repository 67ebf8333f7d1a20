/* A severity that a report gives after a finding's title or among its details, such as "**Severity:** High".
 */
#pragma once

#include "base/text.h"

/* From the least to the most certain to be a finding's severity. */
enum rating_label {
    RATING_ABSENT,
    RATING_IMPLIED, /* "Priority: high", "Risk: high", or only "High" */
    RATING_SEVERITY,
};

struct rating {
    enum rating_label label;
    const char *severity; /* in lower case */
    const char *rest;     /* the text without it; NULL if it opens the text */
    bool alone;           /* the text has no other words */
};

/* The first of the most certain ratings in the text, which may have several lines. */
struct rating rating_find(struct arena *arena, const char *text);
