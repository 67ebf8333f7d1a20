/* What is counted of each agent's work. */
#pragma once

#include "base/memory.h"

enum measure {
    MEASURE_OFFERS,
    MEASURE_DONE,
    MEASURE_DONE_AT_ONCE, /* with no failure or time-out before */
    MEASURE_FAILURES,
    MEASURE_TIMEOUTS,
    MEASURE_PASSED_ON, /* to a fallback */
    MEASURE_GIVEN_UP,  /* to a person, after its last attempt */
    MEASURE_FIX_ROUNDS,
    MEASURE_PULLS_MERGED,
    MEASURE_PULLS_CLOSED, /* without a merge */
    MEASURE_WORK_TIME,    /* in milliseconds: from its first offer to the end, for all that is done */
    MEASURE_COUNT,
};
/* They are stored, and shown to users. */
extern const char *const measure_names[];

struct measurement {
    const char *agent;
    enum measure measure;
    int64_t amount;
};

NAMED_ARRAY(measurements, struct measurement);
