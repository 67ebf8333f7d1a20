#include "routing/measure.h"

const char *const measure_names[] = {"offers",
                                     "done",
                                     "done_at_first_attempt",
                                     "failures",
                                     "timeouts",
                                     "passed_on",
                                     "given_up",
                                     "fix_rounds",
                                     "pull_requests_merged",
                                     "pull_requests_closed",
                                     "work_milliseconds",
                                     NULL};
