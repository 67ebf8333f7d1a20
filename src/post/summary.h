/* What a post says, in brief: a form's, a decision record's or free text. */
#pragma once

#include "post/markdown.h"

/* Each is the number of its group in standing.pcre. */
enum standing {
    STANDING_IN_FORCE = 0, /* also with no status, or one that we do not know */
    STANDING_PROPOSED = 1,
    STANDING_REJECTED = 2, /* it never was in force */
    STANDING_RETIRED = 3,  /* it is in force no longer */
};

/* A field stands under a heading of its name, or after "Name:". docs/recall.md has the other layouts. */
struct summary {
    const char *status; /* one line, without emphasis; empty if there is none */
    enum standing standing;
    /* The field Decision, else the post without its headings, fields, code, quotations and empty answers. */
    const char *prose;
    struct texts replaces; /* the lines of the fields Supersedes and Replaces */
};

struct summary summary_read(struct arena *arena, struct outline *outline);
/* The numbers, as written, of the discussions of this repository ("owner/name") that the post replaces. */
struct texts summary_replaced(struct arena *arena, const struct summary *summary, const char *repository);
