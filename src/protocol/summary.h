/* What a post says, in brief: a form's, a decision record's or free text. */
#pragma once

#include "protocol/markdown.h"

struct summary {
    const char *status; /* under a heading "Status", or after "Status:"; empty if there is none */
    const char *prose;  /* without headings, the status, code, quotations, comments and empty answers */
};

struct summary summary_read(struct arena *arena, struct outline *outline);
/* Whether the status is Superseded or Deprecated. */
bool summary_is_retired(const struct summary *summary);
