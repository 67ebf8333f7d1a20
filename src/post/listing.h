/* The findings that a report lists in its Markdown, in the forms that publishers and language models write.
 */
#pragma once

#include "post/findings.h"

struct listing {
    struct findings findings; /* only titles, and severities where given */
    int64_t announced;        /* the count in the heading, or -1 */
    bool unreadable;          /* something under the heading looks like findings, but is not a list of them */
    int64_t doubtful_line;    /* if none were read: where something that may be one starts, or 0 */
    int64_t untitled_line;    /* where bullets rate something that is no list item, or 0 */
};

struct listing listing_read(struct arena *arena, struct outline *outline);
