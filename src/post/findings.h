/* The findings of a post, from its block or from a report's Markdown. */
#pragma once

#include "post/meta.h"

struct finding {
    const char *fingerprint;
    const char *title;
    const char *severity; /* in lower case; perhaps not one of the four */
    struct texts labels;
};

struct findings {
    struct finding *items;
    size_t count, capacity;
    const char *shortfall; /* of a report that lists fewer than it announces: a sentence that says so */
};

/* The one finding that a whole post is. identity is its fingerprint unless the block gives one. */
struct finding finding_of_post(struct arena *arena, const struct meta *meta, const char *title,
                               const char *identity);

/*
 * A report's findings, in order, each fingerprint once (at its highest severity). Fails, naming the cause, if
 * there are more than limit, or if the report announces or lists findings that can't be read.
 */
bool findings_of_report(struct arena *arena, const struct meta *meta, struct outline *outline, int64_t limit,
                        struct findings *findings, struct error *error);
