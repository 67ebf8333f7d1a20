/* Decides which lists in a report's Markdown are its findings, by the headings and prose around them. */
#pragma once

#include "post/markdown.h"
#include "post/wording.h"

struct listing {
    ARRAY(struct item) items;
    int64_t announced;     /* the count in the heading, or -1 */
    bool unreadable;       /* something under the heading looks like findings, but is not a list of them */
    int64_t doubtful_line; /* if none were read: where something that may be one starts, or 0 */
    int64_t untitled_line; /* where bullets rate something that is no list item, or 0 */
};

struct listing listing_read(struct arena *arena, struct outline *outline);
