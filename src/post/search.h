/* Searches with this layer's fixed patterns, which give places in the text rather than offsets. */
#pragma once

#include "base/pattern.h"
#include "base/texts.h"

#define SEARCH_GROUPS 6

/* Start with {.text = text}. from and limit may narrow the search, but not what a lookbehind sees. */
struct search {
    const char *text, *from, *limit;
    const char *start[SEARCH_GROUPS], *end[SEARCH_GROUPS]; /* of the match, then its groups; text if unset */
};

/* Finds the next match, and moves from past it. A text that is not UTF-8 has none. */
bool search_next(struct search *search, struct fixed_pattern *pattern);
char *search_group(struct arena *arena, const struct search *search, size_t group);
/* The first group that is not empty, or 0. */
size_t search_first_group(const struct search *search);

/* In the replacement, $0 stands for the match and $1 for its first group. No match may be empty. */
char *search_replace(struct arena *arena, struct fixed_pattern *pattern, const char *text,
                     const char *replacement);
char *search_replace_literal(struct arena *arena, const char *sought, const char *text,
                             const char *replacement);
