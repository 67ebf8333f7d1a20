/*
 * One page of a thread's comments, replies and reviews, which count alike and go by time. GitHub pages each
 * comment's replies apart, so the newest can be found only in the whole history.
 */
#pragma once

#include "github/read/history.h"
#include "routing/handoff/handoff.h"

struct page {
    struct moment after, before; /* they still hold when the comment that gave them is deleted */
    size_t most_posts, most_characters;
    bool from_end;
    size_t start, end; /* in the history's posts */
};

/* From a tool's first, last, after and before. With none of them, it is the first page, or with may_be_whole
 * everything. */
bool page_read_arguments(struct arena *arena, json_object *arguments, bool may_be_whole, struct page *page,
                         struct error *error);
/* Sorts the history's comments, the oldest first, and sets start and end. */
void page_select(struct page *page, struct history *history);
/* Fills in a pageInfo. */
void page_describe(struct arena *arena, const struct page *page, const struct history *history,
                   json_object *info);
