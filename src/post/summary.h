/* What a post says, in brief: a form's, a decision record's or free text. */
#pragma once

#include "post/markdown.h"

/* A field stands under a heading of its name, or after "Name:". docs/recall.md has the other layouts. */
struct summary {
    const char *status; /* one line, without emphasis; empty if there is none */
    /* The field Decision, else the post without its headings, fields, code, quotations and empty answers. */
    const char *prose;
    struct texts replaces; /* the lines of the fields Supersedes and Replaces */
};

enum standing {
    STANDING_IN_FORCE, /* also with no status, or one that we do not know */
    STANDING_PROPOSED,
    STANDING_REJECTED, /* it never was in force */
    STANDING_RETIRED,  /* it is in force no longer */
};

struct summary summary_read(struct arena *arena, struct outline *outline);
enum standing summary_standing(const struct summary *summary);
/* The numbers, as written, of the discussions of this repository ("owner/name") that the post replaces. */
struct texts summary_replaced(struct arena *arena, const struct summary *summary, const char *repository);
